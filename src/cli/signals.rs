//! Ctrl-C, SIGTERM and SIGHUP.

use std::sync::OnceLock;
use std::time::Duration;

use crate::event::Cancel;

pub const EXIT_STATUS: u8 = 130;

/// The flag that a signal raises. Until the first call, a signal simply ends the process.
pub fn interrupt() -> Cancel {
    watch(Duration::from_secs(3))
}

/// The same, for a command that has no record to close and may be waiting on its input.
pub fn prompt_interrupt() -> Cancel {
    watch(Duration::from_millis(500))
}

/// The process ends `last_resort` after a signal, even if nothing has looked at the flag.
fn watch(last_resort: Duration) -> Cancel {
    static INTERRUPT: OnceLock<Cancel> = OnceLock::new();
    let install = || {
        let interrupt = Cancel::default();
        #[cfg(unix)]
        unix::watch(interrupt.clone(), last_resort);
        interrupt
    };
    INTERRUPT.get_or_init(install).clone()
}

/// Makes a write past `ulimit -f` fail as on a full disk, and not kill the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(libc::SIGXFSZ, Default::default());
}

#[cfg(unix)]
mod unix {
    use std::time::Duration;
    use std::{process, thread};

    use libc::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    use super::{Cancel, EXIT_STATUS};

    /// `timeout` signals a process and then its group; that is not a second Ctrl-C.
    const ECHO: Duration = Duration::from_millis(20);

    pub fn watch(interrupt: Cancel, last_resort: Duration) {
        let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)) else {
            return;
        };
        thread::spawn(move || {
            signals.forever().next();
            interrupt.cancel();
            thread::spawn(move || {
                thread::sleep(last_resort);
                process::exit(EXIT_STATUS.into())
            });
            thread::sleep(ECHO);
            signals.pending().for_each(drop);
            signals.forever().find(|&signal| signal == SIGINT);
            process::exit(EXIT_STATUS.into())
        });
    }

    /// Whether the parent, such as `nohup`, asked that the signal be ignored.
    fn is_ignored(signal: i32) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }
}
