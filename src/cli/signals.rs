//! Ctrl-C, SIGTERM and SIGHUP.

use std::sync::LazyLock;

use crate::event::Cancel;

pub const EXIT_STATUS: u8 = 130;

/// The flag that a signal raises. Until the first call, a signal simply ends the process.
pub fn interrupt() -> Cancel {
    static INTERRUPT: LazyLock<Cancel> = LazyLock::new(|| {
        let interrupt = Cancel::default();
        #[cfg(unix)]
        unix::watch(interrupt.clone());
        interrupt
    });
    INTERRUPT.clone()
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
    /// For a command that cannot see the flag, such as one waiting on standard input.
    const LAST_RESORT: Duration = Duration::from_secs(3);

    pub fn watch(interrupt: Cancel) {
        let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)) else {
            return;
        };
        thread::spawn(move || {
            signals.forever().next();
            interrupt.cancel();
            thread::spawn(|| {
                thread::sleep(LAST_RESORT);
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
