//! The playground's engine: JSON in and JSON out, across the boundary of a WebAssembly module.
//!
//! The worker writes a request where `request_buffer` says, and calls `answer`. Everything comes back
//! through the host: any number of `progress` messages, and then one `result` or `error`.

mod requests;
mod session;

use std::cell::RefCell;

use serde_json::json;

use crate::api::unstable::host::tell;
use session::Session;

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
    static SESSION: RefCell<Session> = RefCell::default();
}

// SAFETY: nothing else in the module has this name, or the next.
#[unsafe(no_mangle)]
extern "C" fn request_buffer(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|bytes| {
        *bytes = vec![0; length];
        bytes.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn answer() {
    std::panic::set_hook(Box::new(|panic| tell(&json!({ "panic": panic.to_string() }).to_string())));
    let request = serde_json::from_slice(&REQUEST.take()).map_err(|error| error.to_string().into());
    let reply = match request
        .and_then(|request| SESSION.with_borrow_mut(|session| requests::answer(session, request)))
    {
        Ok(result) => format!(r#"{{"result":{result}}}"#),
        Err(session::Refusal(why)) => json!({ "error": why }).to_string(),
    };
    tell(&reply);
}
