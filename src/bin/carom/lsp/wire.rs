//! Messages on a stream of bytes. `lsp_server` reads them too, but allocates whatever length a header
//! claims, and can't go on after a bad one.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

const LONGEST_HEADER: u64 = 4096;
/// Far more than the largest rule file takes.
const LONGEST_BODY: u64 = 64 << 20;

/// The next message, or nothing at the end of the input. Those that can't be read are refused on the way.
pub fn receive(from: &mut impl BufRead, to: &mut impl Write) -> io::Result<Option<Message>> {
    while let Some(length) = header(from)? {
        let (mut rest, mut body) = (from.take(length), Vec::new());
        if length <= LONGEST_BODY {
            rest.read_to_end(&mut body)?;
        }
        io::copy(&mut rest, &mut io::sink())?;
        if rest.limit() > 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let (id, code, why) = match serde_json::from_slice::<Value>(&body) {
            _ if length > LONGEST_BODY => (Value::Null, ErrorCode::InvalidRequest, "too long".into()),
            Err(error) => (Value::Null, ErrorCode::ParseError, format!("not JSON: {error}")),
            Ok(value) => {
                let (id, has_method) = (value["id"].clone(), value.get("method").is_some());
                match serde_json::from_value(value) {
                    // Whoever sent an id and a method waits for a reply.
                    Ok(message) if id.is_null() || !has_method || matches!(message, Message::Request(_)) => {
                        return Ok(Some(message));
                    }
                    _ => (id, ErrorCode::InvalidRequest, "not a request".into()),
                }
            }
        };
        // A `Response` can't have a null id.
        let error = json!({ "code": code as i32, "message": format!("The message is {why}.") });
        let reply = json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string();
        write!(to, "Content-Length: {}\r\n\r\n{reply}", reply.len()).and_then(|()| to.flush())?;
    }
    Ok(None)
}

/// Reads up to a body, and gives its length. It passes over all else, such as the rest of a body whose length was too low.
fn header(from: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if from.take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return Ok(length);
        }
    }
}
