//! Bad and unusual places to write to.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Stdio;

use super::commands::{OLD, files_in, old, outputs, runs, shell};
use crate::common::{Ended, Folder, SAMPLE};

#[test]
fn a_bad_output_is_refused_before_any_input_is_read() {
    let too_long = "x".repeat(300);
    for (run, output) in outputs() {
        let folder = run.folder();
        run.inputs().for_each(|name| folder.write(name, "(unreadable"));
        fs::create_dir(folder.path("folder")).unwrap();
        folder.write("locked", OLD);
        fs::set_permissions(folder.path("locked"), Permissions::from_mode(0o444)).unwrap();
        let input = run.inputs().next().unwrap();
        for (link, target) in [("circle", "circle"), ("astray", "none/x"), ("alias", input)] {
            symlink(target, folder.path(link)).unwrap();
        }
        let mut bad = vec![
            ("none/x", "there is no folder none"),
            ("locked/x", "there is no folder locked"),
            ("astray", "there is no folder"),
            ("folder", "it names a folder"),
            ("new/", "it names a folder"),
            ("new/.", "it names a folder"),
            ("locked", "it is read-only"),
            ("circle", ""),
            (&too_long, ""),
            ("/dev/fd/99", ""),
            ("alias", "it is an input"),
        ];
        bad.extend(run.inputs().map(|input| (input, "it is an input")));
        let clash = |sibling| (sibling, if old(sibling) == old(output) { "two outputs" } else { "it holds" });
        bad.extend(run.outputs().filter(|sibling| *sibling != output).map(clash));
        let before = files_in(&folder);
        for (path, cause) in bad {
            folder.fails(&run.sending(output, path), 1, &format!("{path}: cannot be written: {cause}"));
        }
        if !run.may_print(output) {
            for path in ["-", "/dev/stdout"] {
                folder.fails(&run.sending(output, path), 2, "not to standard output");
            }
        }
        assert!(files_in(&folder) == before, "{}", run.line());
    }
}

#[test]
fn clashes_that_the_paths_do_not_show_are_refused() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("bank/part")).unwrap();
    fs::create_dir(folder.path("m.checkpoint")).unwrap();
    for name in ["bank/part/a.mrg", "b.mrg", "words"] {
        folder.write(name, SAMPLE);
    }
    symlink("new", folder.path("link")).unwrap();
    for (line, status, message) in [
        ("trees convert bank -o bank/part/a.mrg", 1, "it is an input"),
        ("gram b.mrg --kernel spt --word-vectors words -o words", 1, "it is an input"),
        ("attach train --train b.mrg --classes words -o words", 1, "it is an input"),
        ("surprisal words -o link --report ./new", 1, "two outputs name one file"),
        ("parser train --train b.mrg --resume -o m", 1, "m.checkpoint: cannot be written"),
        ("predict m words -o - --trec-run /dev/stdout", 2, "only one result"),
        ("gram - -", 2, "only one file"),
        ("gram b.mrg --json", 2, "needs a file"),
        ("grammar induce b.mrg -o - --json", 2, "needs a file"),
        ("grammar reestimate g words -o - --json", 2, "needs a file"),
        ("predict m words -o - --json", 2, "needs a file"),
        ("svm-classify words m - --json", 2, "needs a file"),
    ] {
        folder.fails(line, status, message);
    }
}

#[test]
fn a_disk_that_fills_leaves_the_earlier_results_whole() {
    for (run, output) in outputs() {
        let line = run.outputs().filter(|sibling| *sibling != output).fold(run.line(), |line, sibling| {
            format!("{line} ").replace(&format!(" {sibling} "), " /dev/null ")
        });
        // Full from the start, and full after 512 bytes, in which a short table may fit.
        for blocks in [0, 1] {
            let folder = run.folder();
            let before = files_in(&folder);
            let script = format!("ulimit -f {blocks}; exec \"$0\" {line}");
            let ended = Ended::from(shell(&folder, &script).output().unwrap());
            let result = folder.read(output);
            if blocks == 1
                && ended.status == Some(0)
                && result.len() < 512
                && result != old(output).as_bytes()
            {
                continue;
            }
            assert_eq!(ended.status, Some(1), "{script}: {}", ended.err);
            assert!(ended.err.contains(&format!("{output}: cannot be written")), "{script}: {}", ended.err);
            assert!(files_in(&folder) == before, "{script}");
        }
    }
}

/// Runs every command, and what else prints, with `prepare`d standard streams.
fn print_each(prepare: impl Fn(&mut std::process::Command), check: impl Fn(&str, Ended)) {
    let others = ["--help", "--version", "completions bash"].map(|line| (Folder::new(), line.to_owned()));
    for (folder, line) in runs().map(|run| (run.folder(), run.printing())).chain(others) {
        let mut command = folder.command(&line);
        prepare(&mut command);
        check(&line, command.output().unwrap().into());
    }
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_is_an_error() {
    print_each(
        |command| _ = command.stdout(File::options().write(true).open("/dev/full").unwrap()),
        |line, ended| {
            assert_eq!(ended.status, Some(1), "{line}: {}", ended.err);
            assert!(ended.err.contains("cannot write the output: No space left"), "{line}: {}", ended.err);
        },
    );
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    print_each(
        |command| _ = command.stdout(closed_pipe()),
        |line, ended| {
            assert!(ended.status == Some(0) && !ended.err.contains("error"), "{line}: {}", ended.err)
        },
    );
    print_each(
        |command| _ = command.stderr(closed_pipe()),
        |line, ended| assert!(ended.status == Some(0) && !ended.out.is_empty(), "{line}"),
    );
}

#[test]
fn a_closed_pipe_does_not_cost_the_other_outputs() {
    for (run, output) in outputs().filter(|(run, output)| run.may_print(output) && run.outputs().count() > 1)
    {
        let folder = run.folder();
        assert!(folder.command(&run.sending(output, "-")).stdout(closed_pipe()).status().unwrap().success());
        assert!(
            run.outputs().all(|sibling| sibling == output || folder.text(sibling) != old(sibling)),
            "{}",
            run.line()
        );
    }
}

#[test]
fn links_and_pipes_are_written_through_and_permissions_are_kept() {
    for (run, output) in outputs() {
        let (folder, line) = (run.folder(), run.line());
        fs::set_permissions(folder.path(output), Permissions::from_mode(0o640)).unwrap();
        symlink(output, folder.path("link")).unwrap();
        folder.succeeds(&run.sending(output, "link"));
        assert!(folder.path("link").is_symlink() && folder.read(output) != old(output).as_bytes(), "{line}");
        assert_eq!(folder.path(output).metadata().unwrap().permissions().mode() & 0o777, 0o640, "{line}");

        assert!(shell(&folder, "mkfifo pipe").status().unwrap().success());
        let pipe = folder.path("pipe");
        let reader = std::thread::spawn(move || fs::read(pipe).unwrap());
        folder.succeeds(&run.sending(output, "pipe"));
        let piped = reader.join().unwrap();
        assert!(folder.path("pipe").metadata().unwrap().file_type().is_fifo(), "{line}");
        // A page holds the seconds that the run took.
        let is_same = if output == "page" { piped.starts_with(b"<") } else { piped == folder.read(output) };
        assert!(is_same, "{line}");
    }
}

#[test]
fn other_unusual_outputs_mean_what_they_do_in_a_shell() {
    let folder = Folder::new();
    folder.write("a.mrg", "(S a)\n");
    folder.write("g.pcfg", folder.succeeds("grammar induce a.mrg --rare 0 --cleaning none").out);
    for (script, expected) in [
        ("ln -s result link; \"$0\" trees convert a.mrg -o link", "(S a)\n"),
        ("echo x > result; \"$0\" trees convert a.mrg -o /dev/stdout >> result", "x\n(S a)\n"),
        ("echo x > result; \"$0\" trees convert a.mrg -o /dev/fd/3 3>> result", "x\n(S a)\n"),
        ("\"$0\" trees convert a.mrg -o /dev/null > result && test -c /dev/null", ""),
        (
            "mkfifo pipe; head -n 1 pipe > result & \"$0\" grammar sample g.pcfg -n 1000000 -o pipe && wait",
            "(S a)\n",
        ),
    ] {
        assert!(shell(&folder, script).status().unwrap().success(), "{script}");
        assert_eq!(folder.text("result"), expected, "{script}");
    }
}
