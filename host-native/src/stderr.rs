//! Writes log lines to stderr on a dedicated thread. If the reader stalls, lines are dropped and responses continue.

use std::io::Write;
use std::sync::OnceLock;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

const MAX_QUEUED_LINES: usize = 16_384;
/// Lines are written in batches, because waking the writer thread costs more than formatting a line.
const BATCH_INTERVAL: Duration = Duration::from_millis(2);
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);

enum Message {
    Text(String),
    /// The sender is dropped after all earlier lines are written.
    Flush(SyncSender<()>),
}

static WRITER: OnceLock<SyncSender<Message>> = OnceLock::new();

fn spawn_writer() -> SyncSender<Message> {
    let (sender, receiver) = sync_channel(MAX_QUEUED_LINES);
    std::thread::spawn(move || {
        for first in &receiver {
            let (mut text, mut flush_senders) = (String::new(), Vec::new());
            for message in std::iter::once(first).chain(receiver.try_iter().take(MAX_QUEUED_LINES)) {
                match message {
                    Message::Text(line) => text.push_str(&line),
                    Message::Flush(flush_sender) => flush_senders.push(flush_sender),
                }
            }
            let _ = std::io::stderr().write_all(text.as_bytes());
            drop(flush_senders);
            std::thread::sleep(BATCH_INTERVAL);
        }
    });
    sender
}

pub fn write_text(text: String) {
    let _ = WRITER.get_or_init(spawn_writer).try_send(Message::Text(text));
}

pub fn flush() {
    let (flush_sender, flush_receiver) = sync_channel(0);
    if WRITER.get().is_some_and(|writer| writer.try_send(Message::Flush(flush_sender)).is_ok()) {
        let _ = flush_receiver.recv_timeout(FLUSH_TIMEOUT);
    }
}
