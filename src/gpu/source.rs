//! Assembles GLSL source with `#include`, and maps the driver's error messages back to file and line.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::PathBuf;

use include_dir::Dir;

use crate::{Error, Result};

/// Where shader files come from.
#[derive(Clone, Debug)]
pub(crate) enum ShaderFiles {
    Embedded(&'static Dir<'static>),
    Folder(PathBuf),
}

impl ShaderFiles {
    pub fn read(&self, name: &str) -> Result<Cow<'static, str>> {
        match self {
            Self::Embedded(files) => match files.get_file(name).and_then(|file| file.contents_utf8()) {
                Some(text) => Ok(Cow::Borrowed(text)),
                None => Err(Error::Graphics(format!("there is no shader file {name}"))),
            },
            Self::Folder(folder) => {
                let path = folder.join(name);
                let bytes = std::fs::read(&path).map_err(|error| match error.kind() {
                    ErrorKind::NotFound => Error::read(
                        &path,
                        "there is no such file; `relievo shaders DIR` writes all that this version needs",
                    ),
                    _ => Error::read(&path, error),
                })?;
                Ok(Cow::Owned(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
            }
        }
    }
}

/// Removes the comments but keeps the line numbers. GLSL 4.10 allows only a subset of ASCII, even in comments.
fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) =
        text.match_indices('/').map(|(at, _)| at).find(|at| text[at + 1..].starts_with(['/', '*']))
    {
        let rest = &text[start + 2..];
        let length = match text[start..].starts_with("//") {
            true => rest.find('\n'),
            false => rest.find("*/").map(|end| end + 2),
        };
        let (comment, after) = rest.split_at(length.unwrap_or(rest.len()));
        code.extend([&text[..start], " "].into_iter().chain(comment.matches('\n')));
        text = after;
    }
    code + text
}

/// A file that `#include SLOT`, without quotes, stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SlotFile {
    pub slot: &'static str,
    pub file: String,
    /// Replacements to make in the file's code, and in that of the files that it includes from its own folder. With
    /// different ones, a file can be included again under other names.
    pub renames: Vec<(String, String)>,
}

/// The complete source of one shader stage.
#[derive(Default)]
pub(crate) struct ShaderSource {
    pub text: String,
    /// For each line of `text`, the index of its file and its line number there. `#line` cannot do this job, because
    /// Mesa ignores its file number.
    origins: Vec<(usize, usize)>,
    /// Each file that has been included, with the replacements that were made in it.
    files: Vec<(String, Vec<(String, String)>)>,
}

impl ShaderSource {
    /// Appends generated code.
    pub fn generated(mut self, text: &str) -> Self {
        self.files.push(("(generated)".into(), Vec::new()));
        let code = without_comments(text);
        code.lines().zip(1..).for_each(|(line, number)| self.push(line, self.files.len() - 1, number));
        self
    }

    /// Appends a file and everything that it includes. A file is included only once under the same names.
    pub fn include(self, files: &ShaderFiles, name: &str, slots: &[SlotFile]) -> Result<Self> {
        self.include_renamed(files, name, slots, &[])
    }

    fn include_renamed(
        mut self,
        files: &ShaderFiles,
        name: &str,
        slots: &[SlotFile],
        renames: &[(String, String)],
    ) -> Result<Self> {
        let copy = (name.to_owned(), renames.to_vec());
        if self.files.contains(&copy) {
            return Ok(self);
        }
        let file = self.files.len();
        self.files.push(copy);
        for (line, number) in without_comments(&files.read(name)?).lines().zip(1..) {
            match line.strip_prefix("#include").map(str::trim) {
                Some(quoted) if quoted.starts_with('"') => {
                    let other = quoted.trim_matches('"');
                    let is_beside = other.split('/').next() == name.split('/').next();
                    self =
                        self.include_renamed(files, other, slots, if is_beside { renames } else { &[] })?;
                }
                Some(word) => {
                    for filler in slots.iter().filter(|filler| filler.slot == word) {
                        self = self.include_renamed(files, &filler.file, slots, &filler.renames)?;
                    }
                }
                None => {
                    let renamed =
                        renames.iter().fold(line.to_owned(), |line, (from, to)| line.replace(from, to));
                    self.push(&renamed, file, number);
                }
            }
        }
        Ok(self)
    }

    fn push(&mut self, line: &str, file: usize, number: usize) {
        self.text.extend([line, "\n"]);
        self.origins.push((file, number));
    }

    /// Rewrites the driver's log so that each message starts with its original file and line.
    pub(super) fn explain(&self, log: &str) -> String {
        let explain_line = |message: &str| {
            // Drivers write "0:12(3):", "0(12) :" or "ERROR: 0:12:": the second number is the line.
            let numbers = message.split(|c: char| !c.is_ascii_digit());
            let line = numbers.filter_map(|number| number.parse::<usize>().ok()).nth(1);
            match line.and_then(|line| self.origins.get(line.wrapping_sub(1))) {
                Some(&(file, number)) => {
                    let cause = message.find("error").map_or(message, |start| &message[start..]);
                    format!("{}:{number}: {cause}", self.files[file].0)
                }
                None => message.to_owned(),
            }
        };
        log.lines().map(explain_line).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_go_and_lines_stay() {
        let code = super::without_comments("a / b; // π /* ÷\nc /* x // ²\n */ d\n/* open");
        assert_eq!(code, "a / b;  \nc  \n d\n ");
    }
}
