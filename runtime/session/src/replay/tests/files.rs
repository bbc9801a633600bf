use std::fs;

use backseat_detect::Disk;

use super::*;

fn write(replay: &mut Replay, cwd: &str, path: &str, effect: Effect) -> Replayed {
    let action = Action::Change(vec![change(path, Before::Unknown, effect)]);
    replay.apply(&Step { action, cwd: cwd.into(), origin: Origin::default() }).remove(0)
}

fn place(replay: &mut Replay, cwd: &str, path: &str) -> (Option<String>, String) {
    let Replayed { event, .. } = write(replay, cwd, path, Effect::Write(String::new()));
    (event.place.project.clone(), event.file().unwrap().relative_path.clone())
}

fn names(files: &dyn Files, folder: &str) -> Vec<String> {
    files.list(folder).unwrap().into_iter().map(|each| each.name + if each.is_dir { "/" } else { "" }).collect()
}

#[test]
fn each_event_keeps_seeing_its_own_moment_over_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    let root = &*path::absolute("/", folder.path().to_str().unwrap());
    for name in ["kept", "gone"] {
        fs::write(folder.path().join(name), "today").unwrap();
    }
    let mut replay = Replay::new(Some(Arc::new(Disk)), None);
    let first = write(&mut replay, root, "new/a", Effect::Write("1".into())).files;
    write(&mut replay, root, "new/a", Effect::Write("2".into()));
    let last = write(&mut replay, root, "gone", Effect::Delete);

    assert_eq!((&*last.event.text, last.event.is_partial()), ("", true), "today's disk is not the past");
    let read = |files: &dyn Files| {
        ["new/a", "gone", "kept"].map(|name| files.read(&path::resolve(root, name)).unwrap_or_default())
    };
    assert_eq!(read(&*first), ["1", "today", "today"]);
    assert_eq!(read(&*last.files), ["2", "", "today"]);
    assert_eq!(names(&*last.files, root), ["kept", "new/"]);
    assert!(last.files.stat(&path::resolve(root, "new")).unwrap().is_dir);
}

#[test]
fn the_project_is_found_on_the_disk_or_is_the_first_folder() {
    let folder = tempfile::tempdir().unwrap();
    let root = &*path::absolute("/", folder.path().to_str().unwrap());
    fs::create_dir_all(folder.path().join(".git")).unwrap();
    fs::create_dir_all(folder.path().join("sub")).unwrap();
    let (sub, gone) = (format!("{root}/sub"), format!("{root}/gone"));
    let on_disk = || Replay::new(Some(Arc::new(Disk)), None);

    assert_eq!(place(&mut on_disk(), &sub, "a"), (Some(root.into()), "sub/a".into()));
    assert_eq!(place(&mut on_disk(), &gone, "a"), (Some(gone.clone()), "a".into()));
    let mut replay = Replay::new(None, None);
    assert_eq!(place(&mut replay, &sub, "a"), (Some(sub.clone()), "a".into()));
    assert_eq!(place(&mut replay, &format!("{sub}/deep"), "a").1, "deep/a");
    assert_eq!(place(&mut replay, &sub, "/elsewhere/x/a").1, "a");
}

#[test]
fn paths_follow_a_worktree_that_is_gone() {
    let found = place(&mut Replay::new(None, None), "/p", ".claude/worktrees/x/src/a.ts");
    assert_eq!(found, (Some("/p/.claude/worktrees/x".into()), "src/a.ts".into()));
}

#[test]
fn windows_paths_name_one_file_in_any_spelling() {
    let mut replay = Replay::new(None, None);
    write(&mut replay, r"c:\proj", r"C:\proj\src\a.ts", Effect::Write("a\r\n".into()));
    let Replayed { event, .. } = write(&mut replay, "C:/proj", "src/a.ts", Effect::Write("a\r\nb\r\n".into()));
    assert_eq!((&*event.file().unwrap().relative_path, event.written()), ("src/a.ts", &[2][..]));
}
