//! Ctrl-C and `kill`.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use super::commands::{OLD, files_in, runs, shell};
use crate::common::Folder;

const HANG_UP: i32 = 1;
const INTERRUPT: i32 = 2;
const KILL: i32 = 9;
const TERMINATE: i32 = 15;

/// Tests that run in the background or under `nohup` pass on that a signal is ignored.
fn heeded(signals: &[i32]) -> Vec<i32> {
    let ends_a_shell = |signal: &i32| {
        shell(&Folder::new(), &format!("kill -{signal} $$")).status().unwrap().signal() == Some(*signal)
    };
    signals.iter().copied().filter(ends_a_shell).collect()
}

fn send(signal: i32, child: &Child, folder: &Folder) {
    assert!(shell(folder, &format!("kill -{signal} {}", child.id())).status().unwrap().success());
}

/// Starts `script` with a pipe in the place of `input`, and returns once it waits for that.
fn waiting_for(input: &str, script: &str, folder: &Folder) -> (Child, File) {
    assert!(shell(folder, &format!("rm -f {input}; mkfifo {input}")).status().unwrap().success());
    let child = shell(folder, script).stdout(Stdio::piped()).spawn().unwrap();
    (child, File::options().write(true).open(folder.path(input)).unwrap())
}

#[test]
fn a_signal_ends_every_command_and_leaves_its_files_as_they_were() {
    for signal in heeded(&[INTERRUPT, TERMINATE]) {
        for run in runs() {
            let (folder, input) = (run.folder(), run.inputs().find(|name| !name.ends_with(".model")));
            let input = input.or_else(|| run.inputs().next()).unwrap();
            fs::remove_file(folder.path(input)).unwrap();
            let before = files_in(&folder);
            let (mut child, _pipe) = waiting_for(input, &format!("exec \"$0\" {}", run.line()), &folder);
            send(signal, &child, &folder);
            assert_eq!(child.wait().unwrap().signal(), Some(signal), "{}", run.line());
            assert!(files_in(&folder) == before, "{}", run.line());
        }
    }
}

#[test]
fn a_signal_in_the_middle_of_a_write_leaves_the_old_file_and_no_other() {
    for signal in heeded(&[HANG_UP, INTERRUPT, TERMINATE, KILL]) {
        let folder = runs().find(|run| run.line().starts_with("grammar sample")).unwrap().folder();
        let mut child = folder.command("grammar sample g.pcfg -n 1000000000 -o out").spawn().unwrap();
        let entries = || fs::read_dir(folder.path(".")).unwrap().flatten();
        let is_half_written = |entry: fs::DirEntry| {
            entry.file_name().to_string_lossy().starts_with('.')
                && entry.metadata().is_ok_and(|metadata| metadata.len() > 1)
        };
        while !entries().any(is_half_written) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(5));
        }
        send(signal, &child, &folder);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(folder.text("out"), OLD);
        assert_eq!(entries().count(), if signal == KILL { 3 } else { 2 });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_under_nohup_outlasts_its_terminal() {
    let folder = Folder::new();
    let (child, mut pipe) = waiting_for("trees", "trap '' HUP INT; exec \"$0\" trees convert trees", &folder);
    send(HANG_UP, &child, &folder);
    send(INTERRUPT, &child, &folder);
    pipe.write_all(b"(S a)").unwrap();
    drop(pipe);
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stdout[..]), (Some(0), &b"(S a)\n"[..]));
}
