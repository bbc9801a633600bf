//! Each try is made on a thread that is confined, and then on one that is not.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{UnixDatagram, UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::SystemTime;

use super::{Rules, filter_thread};

type Try<'a> = &'a (dyn Fn() -> io::Result<()> + Sync);

fn confined(writable: &Path, work: Try<'_>) -> io::Result<()> {
    let on_thread = || {
        Rules::new(&[writable.to_owned()]).unwrap().bind_thread().unwrap();
        filter_thread().unwrap();
        work()
    };
    thread::scope(|scope| scope.spawn(on_thread).join().unwrap())
}

#[test]
fn nothing_outside_is_changed_or_reached() {
    let [own, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (file, socket) = (outside.path().join("file"), outside.path().join("socket"));
    fs::write(&file, "text").unwrap();
    let _listener = UnixListener::bind(&socket).unwrap();
    let tries: [(&str, Try<'_>); 10] = [
        ("write", &|| fs::write(&file, "other")),
        ("make a folder", &|| fs::create_dir(outside.path().join("folder"))),
        ("change a mode", &|| fs::set_permissions(&file, Permissions::from_mode(0o600))),
        ("change a time", &|| File::open(&file)?.set_modified(SystemTime::UNIX_EPOCH)),
        ("link", &|| fs::hard_link(&file, own.path().join("hard"))),
        ("link by name", &|| symlink(&file, own.path().join("soft"))),
        ("connect", &|| UnixStream::connect(&socket).map(drop)),
        ("make a pair for datagrams", &|| UnixDatagram::pair().map(drop)),
        ("use another ioctl", &|| Ok(rustix::io::ioctl_fionclex(File::open(&file)?)?)),
        ("remove", &|| fs::remove_file(&file)),
    ];
    for (name, attempt) in tries {
        let error = confined(own.path(), attempt).expect_err(name);
        assert!(matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::CrossesDevices), "{name}: {error}");
        attempt().expect(name);
    }
}

#[test]
fn its_own_folder_can_be_used_and_git_runs() {
    let own = tempfile::tempdir().unwrap();
    let folder = own.path().join("a/b");
    let work = || {
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("old"), "text")?;
        fs::write(folder.join("old"), "")?;
        fs::rename(folder.join("old"), folder.join("new"))?;
        fs::remove_dir_all(&folder)?;
        UnixStream::pair()?;
        assert!(Command::new("git").arg("version").stdout(Stdio::null()).status()?.success());
        Ok(())
    };
    confined(own.path(), &work).unwrap();
}
