//! Any payload is read or refused by every host, and a reply to it is at most one line.

use backseat_hosts::Host;
use backseat_hosts::hook::{self, Reply, Say};

pub fn run(payload: &[u8]) {
    for host in Host::ALL {
        if let Ok(call) = hook::parse(host, payload) {
            let reply = Reply { say: Some(Say::Advice("two\nlines".to_owned())), notice: None };
            assert!(hook::reply(host, &call, &reply).lines().count() <= 1);
        }
    }
}
