//! Any address of a pack is split without loss, and gives a name that is one segment of a path. Nothing is fetched.

use backseat_config::packs::PackTable;

pub fn run(address: &str) {
    let table = PackTable::parse(address);
    let revision = table.rev.as_ref().map(|revision| format!("@{revision}")).unwrap_or_default();
    assert_eq!(format!("{}{revision}", table.git), address);
    assert!(!table.name().contains(['/', '\\']));
    assert!(!table.has_password() || table.git.contains('@'));
}
