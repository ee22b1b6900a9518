// One end of an edge of the cage.
uniform samplerBuffer cage_ends;

void main() {
    gl_Position = frame.clip_from_view * (frame.view_from_origin * vec4(texelFetch(cage_ends, gl_VertexID).xyz - frame.origin, 1.0));
    // The cage reaches past the planes that hold the surface. Only the order of its own lines matters.
    gl_Position.z = gl_Position.w * (1.0 - 2.0 / (1.0 + max(gl_Position.w, 0.0) / frame.view_bounds.w)) - 1e-4 * frame.view_bounds.w;
}
