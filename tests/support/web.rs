//! A web server on loopback that wants a login.

use super::Bench;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::io::{BufRead, BufReader, Write};

impl Bench {
    /// Serves this folder to those who give `login`, as in `me:secret`. Returns the host and port.
    pub fn serve(&self, login: &str) -> String {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, root) = (
            listener.local_addr().unwrap().to_string(),
            self.text_path(""),
        );
        let authorization = format!("Basic {}", BASE64_STANDARD.encode(login));
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let head: Vec<_> = BufReader::new(&client)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|it| !it.is_empty())
                    .collect();
                let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else {
                    continue;
                };
                let file = std::fs::read(format!(
                    "{root}{path}{}",
                    if path.ends_with('/') {
                        "index.html"
                    } else {
                        ""
                    }
                ));
                let (status, body) = match file {
                    _ if !head.iter().any(|line| line.ends_with(&authorization)) => {
                        (401, Vec::new())
                    }
                    Ok(body) => (200, body),
                    Err(_) => (404, Vec::new()),
                };
                let head = format!(
                    "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                    body.len()
                );
                let _ = client.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        address
    }
}
