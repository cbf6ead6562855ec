//! Runs the real binary in a folder of its own.

pub(crate) mod reading;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const SAMPLE: &str = include_str!("../../../treewise-core/data/sample.mrg");

pub(crate) struct Folder(TempDir);

pub(crate) struct Ended {
    pub(crate) status: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the sample's trees dealt into `train.mrg` (120), `dev.mrg` (30) and `test.mrg` (30).
    pub(crate) fn with_splits() -> Self {
        let folder = Self::new();
        let trees = || SAMPLE.split_inclusive('\n').filter(|line| line.starts_with('(')).zip(0..);
        for (name, hands) in [("train.mrg", 0..4), ("dev.mrg", 4..5), ("test.mrg", 5..6)] {
            let dealt = trees().filter(|(_, number)| hands.contains(&(number % 10)));
            folder.write(name, dealt.map(|(line, _)| line).collect::<String>());
        }
        folder
    }

    /// Copies in the tiny checkpoints of these architectures, each as a folder of that name.
    pub(crate) fn with_checkpoints(self, architectures: &[&str]) -> Self {
        let checkpoints =
            PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../treewise-transformer/tests/checkpoints");
        for architecture in architectures {
            fs::create_dir(self.path(architecture)).unwrap();
            for file in fs::read_dir(checkpoints.join(architecture)).unwrap().map(Result::unwrap) {
                fs::copy(file.path(), self.path(architecture).join(file.file_name())).unwrap();
            }
        }
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_treewise"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command.env("HF_HUB_OFFLINE", "1").env("HF_HUB_CACHE", self.path("cache"));
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Ended {
        self.command(arguments).output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn succeeds(&self, arguments: &str) -> Ended {
        let ended = self.run(arguments);
        assert_eq!(ended.status, Some(0), "{arguments}: {}", ended.err);
        ended
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeeds(&format!("{arguments} --json")).out).unwrap()
    }

    #[track_caller]
    pub(crate) fn fails(&self, arguments: &str, status: i32, message: &str) {
        let ended = self.run(arguments);
        assert_eq!((ended.status, ended.out.as_str()), (Some(status), ""), "{arguments}: {}", ended.err);
        assert!(ended.err.contains(message), "{arguments}: {}", ended.err);
    }
}

#[track_caller]
pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
