//! `carom lsp`: diagnostics, quick fixes, hover, definitions, completion and formatting for an editor.

mod document;
mod wire;

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value, json};

use document::Document;

/// Serves one editor. Says whether the editor asked it to shut down.
pub fn serve(from: &mut impl BufRead, to: &mut impl Write) -> io::Result<bool> {
    let mut server = Server::default();
    while let Some(message) = wire::receive(from, to)? {
        let replies = match message {
            Message::Request(request) => vec![server.answer(request).into()],
            Message::Notification(notice) if notice.method == "exit" => break,
            Message::Notification(notice) if server.is_initialized => server.note(&notice),
            Message::Notification(_) | Message::Response(_) => Vec::new(),
        };
        replies.iter().try_for_each(|reply| reply.write(to))?;
    }
    Ok(server.is_shut_down)
}

fn description() -> lsp::InitializeResult {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion =
        lsp::CompletionOptions { trigger_characters: Some(vec![".".into()]), ..Default::default() };
    let fixes = lsp::CodeActionOptions {
        code_action_kinds: Some(vec![lsp::CodeActionKind::QuickFix]),
        ..Default::default()
    };
    lsp::InitializeResult {
        server_info: Some(lsp::ServerInfo {
            name: "carom".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        }),
        capabilities: lsp::ServerCapabilities {
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            definition_provider: Some(true.into()),
            completion_provider: Some(completion),
            code_action_provider: Some(fixes.into()),
            document_formatting_provider: Some(true.into()),
            ..Default::default()
        },
    }
}

#[derive(Default)]
struct Server {
    /// By address.
    documents: BTreeMap<String, Document>,
    is_initialized: bool,
    is_shut_down: bool,
}

// Only the parameters that are used are decoded, so a client may leave out the rest.
impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let document = params["textDocument"]["uri"].as_str().and_then(|address| self.documents.get(address));
        let cursor = || document.zip(from_value(params["position"].clone()).ok());
        let result: Value = match method.as_str() {
            "initialize" => {
                self.is_initialized = true;
                json!(description())
            }
            _ if !self.is_initialized => {
                let code = ErrorCode::ServerNotInitialized as i32;
                return Response::new_err(id, code, "`initialize` comes first".into());
            }
            "textDocument/hover" => json!(cursor().and_then(|(document, at)| document.hover(at))),
            "textDocument/definition" => {
                json!(cursor().and_then(|(document, at)| document.definition(at)))
            }
            "textDocument/completion" => {
                json!(cursor().map(|(document, at)| document.completions(at)))
            }
            "textDocument/codeAction" => {
                let range = from_value(params["range"].clone()).ok();
                json!(document.zip(range).map(|(document, range)| document.quick_fixes(range)))
            }
            "textDocument/formatting" => json!(document.and_then(Document::formatting)),
            "shutdown" => {
                self.is_shut_down = true;
                Value::Null
            }
            _ => {
                return Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("carom has no `{method}`"),
                );
            }
        };
        Response::new_ok(id, result)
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
                    .for_each(|each| *each = Document::new(&each.address, each.file.text()));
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

fn publish(address: &str, diagnostics: Vec<lsp::Diagnostic>) -> Message {
    let params = lsp::PublishDiagnosticsParams { uri: address.into(), version: None, diagnostics };
    Notification::new("textDocument/publishDiagnostics".into(), params).into()
}
