//! Lets the thread that owns the OpenGL context prepare a draw while the others choose its patches.

/// The most threads that are woken at once. Each costs the caller a system call.
const MAX_WOKEN: usize = 16;

/// Runs `work` on the thread pool and `meanwhile` on this thread, and returns both results.
pub(super) fn alongside<T: Send, U>(
    work: impl FnOnce() -> T + Send,
    meanwhile: impl FnOnce() -> U,
) -> (T, U) {
    let mut done = None;
    let own = rayon::in_place_scope(|scope| {
        scope.spawn(|_| done = Some(work()));
        // Left alone, each thread wakes the next as it splits the work, which takes about as long as the work itself.
        // Empty jobs wake them all at once.
        (2..rayon::current_num_threads().min(MAX_WOKEN)).for_each(|_| scope.spawn(|_| ()));
        meanwhile()
    });
    (done.expect("a scope waits for its jobs"), own)
}
