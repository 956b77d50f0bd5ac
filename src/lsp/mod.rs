//! `carom lsp`: diagnostics, quick fixes, hover, definitions, completion and formatting for an editor.

mod document;
mod names;
mod places;

use std::collections::BTreeMap;
use std::io;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use document::Document;

/// Serves one editor on standard input and output. Says whether the editor asked it to shut down.
pub fn serve() -> io::Result<bool> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start().map_err(io::Error::other)?;
    connection.initialize_finish(id, description()).map_err(io::Error::other)?;
    let mut server = Server::default();
    for message in &connection.receiver {
        let replies = match message {
            Message::Request(request) => vec![server.answer(request).into()],
            Message::Notification(notice) if notice.method == "exit" => break,
            Message::Notification(notice) => server.note(&notice),
            Message::Response(_) => Vec::new(),
        };
        if replies.into_iter().any(|reply| connection.sender.send(reply).is_err()) {
            break;
        }
    }
    drop(connection);
    threads.join().map(|()| server.is_shut_down)
}

fn description() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "serverInfo": { "name": "carom", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": WHOLE_TEXT, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "completionProvider": { "triggerCharacters": ["."] },
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "documentFormattingProvider": true,
        },
    })
}

#[derive(Default)]
struct Server {
    /// By address.
    documents: BTreeMap<String, Document>,
    is_shut_down: bool,
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let reply: fn(&Document, &Value) -> Option<Value> = match method.as_str() {
            "textDocument/hover" => {
                |document, params| names::hover(document, document.offset(&params["position"])?)
            }
            "textDocument/definition" => {
                |document, params| names::definition(document, document.offset(&params["position"])?)
            }
            "textDocument/completion" => {
                |document, params| Some(names::completions(document, document.offset(&params["position"])?))
            }
            "textDocument/codeAction" => |document, params| document.quick_fixes(&params["range"]),
            "textDocument/formatting" => |document, _| document.formatting(),
            "shutdown" => {
                self.is_shut_down = true;
                return Response::new_ok(id, Value::Null);
            }
            _ => {
                return Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("carom has no `{method}`"),
                );
            }
        };
        let document = params["textDocument"]["uri"].as_str().and_then(|address| self.documents.get(address));
        Response::new_ok(id, document.and_then(|document| reply(document, &params)))
    }

    fn note(&mut self, Notification { method, params }: &Notification) -> Vec<Message> {
        let Some(address) = params["textDocument"]["uri"].as_str() else { return Vec::new() };
        let text = match method.as_str() {
            "textDocument/didOpen" => params["textDocument"]["text"].as_str(),
            "textDocument/didChange" => {
                params["contentChanges"].as_array().and_then(|all| all.last()?["text"].as_str())
            }
            "textDocument/didSave" => {
                // Any open file may import the one that was saved.
                self.documents
                    .values_mut()
                    .for_each(|each| *each = Document::new(&each.address, &each.source.text));
                return self
                    .documents
                    .values()
                    .map(|each| publish(&each.address, each.diagnostics()))
                    .collect();
            }
            "textDocument/didClose" => {
                self.documents.remove(address);
                return vec![publish(address, Vec::new())];
            }
            _ => None,
        };
        let Some(document) = text.map(|text| Document::new(address, text)) else { return Vec::new() };
        let notice = publish(address, document.diagnostics());
        self.documents.insert(address.into(), document);
        vec![notice]
    }
}

fn publish(address: &str, diagnostics: Vec<Value>) -> Message {
    let params = json!({ "uri": address, "diagnostics": diagnostics });
    Notification::new("textDocument/publishDiagnostics".into(), params).into()
}
