//! Work that nothing waits for until the end of a scope.

use std::thread::JoinHandle;

pub struct JoinedThread(Option<JoinHandle<()>>);

impl JoinedThread {
    pub fn start(work: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(std::thread::spawn(work)))
    }
}

impl Drop for JoinedThread {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            let _ = thread.join();
        }
    }
}
