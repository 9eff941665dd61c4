//! The one channel into the thread that draws.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use super::app::App;

pub enum Message {
    Input(crossterm::event::Event),
    /// Ctrl-C or a signal. A second one that is `insistent` does not wait for the run to close.
    Interrupt {
        insistent: bool,
    },
    /// Another thread's result, and where it goes.
    Apply(Box<dyn FnOnce(&mut App) + Send>),
}

impl Message {
    pub fn apply(change: impl FnOnce(&mut App) + Send + 'static) -> Self {
        Self::Apply(Box::new(change))
    }
}

/// Keep it until the message has been handled: dropping it releases a sender that waits.
pub type Receipt = Sender<()>;

pub type Inbox = Receiver<(Message, Receipt)>;

#[derive(Clone)]
pub struct Outbox(Arc<Sender<(Message, Receipt)>>);

pub fn channel() -> (Outbox, Inbox) {
    let (sender, receiver) = mpsc::channel();
    (Outbox(Arc::new(sender)), receiver)
}

impl Outbox {
    pub fn send(&self, message: Message) {
        // Nobody is left to tell once the dashboard has closed.
        let _ = self.0.send((message, mpsc::channel().0));
    }

    /// The dashboard, and each thread that is working for it.
    #[cfg(test)]
    pub fn holders(&self) -> usize {
        Arc::strong_count(&self.0)
    }

    /// Sends, and waits until the message has been handled. False once the dashboard has closed.
    pub fn deliver(&self, message: Message) -> bool {
        let (receipt, handled) = mpsc::channel();
        let sent = self.0.send((message, receipt)).is_ok();
        let _ = handled.recv();
        sent
    }

    /// Does `work` on a thread of its own, and hands its result to `then` on the thread that draws.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let outbox = self.clone();
        thread::spawn(move || {
            let result = work();
            outbox.send(Message::apply(|app| then(app, result)));
        });
    }

    /// Reads on only when the last key has been handled, so it takes none from `$EDITOR`.
    pub fn forward_input(&self) {
        let outbox = self.clone();
        thread::spawn(move || {
            while let Ok(event) = crossterm::event::read() {
                if !outbox.deliver(Message::Input(event)) {
                    return;
                }
            }
            outbox.send(Message::Interrupt { insistent: false });
        });
    }

    #[cfg(unix)]
    pub fn forward_signals(&self) -> std::io::Result<()> {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?;
        let outbox = self.clone();
        thread::spawn(move || {
            for signal in &mut signals {
                // A closing terminal may send several hang-ups.
                outbox.send(Message::Interrupt { insistent: signal == SIGINT });
            }
        });
        Ok(())
    }
}
