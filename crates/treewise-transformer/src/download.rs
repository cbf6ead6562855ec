//! The two requests for a file of Hugging Face: what it is, and then its bytes.
//!
//! The hf-hub crate's blocking client asks with a ranged GET, which some mirrors answer without the file's identity.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::time::Duration;

use ring::digest::{Context, SHA256};
use treewise_core::Progress;
use ureq::{AgentBuilder, RedirectAuthHeaders, Response};

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REDIRECTS: u32 = 5;
const CHUNK: usize = 1 << 16;

/// Why a file has not arrived.
pub(crate) enum Failure {
    Status(u16),
    /// The cause, in a clause.
    Network(String),
    Disk(io::Error),
    Damaged,
    Cancelled,
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Status(status, _) => Self::Status(status),
            // Its own words would quote the header, and so the token.
            error if error.kind() == ureq::ErrorKind::BadHeader => {
                Self::Network("HF_TOKEN or the answer is malformed".into())
            }
            error => {
                Self::Network(format!("there is no connection ({error}); a folder with the model needs none"))
            }
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Disk(error)
    }
}

/// A file as the server describes it.
pub(crate) struct Remote {
    pub(crate) commit: String,
    /// Names its content. For a large file it is the SHA-256.
    pub(crate) etag: String,
    pub(crate) size: u64,
}

pub(crate) struct Server {
    pub(crate) endpoint: String,
    pub(crate) token: Option<String>,
}

impl Server {
    fn ask(&self, method: &str, url: &str, redirects: u32, start: u64) -> Result<Response, Failure> {
        let agent = AgentBuilder::new().timeout_connect(TIMEOUT).timeout_read(TIMEOUT).redirects(redirects);
        let mut request =
            agent.redirect_auth_headers(RedirectAuthHeaders::SameHost).build().request(method, url);
        if let Some(token) = &self.token {
            request = request.set("Authorization", &format!("Bearer {token}"));
        }
        Ok(if start > 0 { request.set("Range", &format!("bytes={start}-")) } else { request }.call()?)
    }

    /// A redirect within the server leads to a renamed model. One to a store elsewhere describes the file itself.
    pub(crate) fn describe(&self, path: &str) -> Result<Remote, Failure> {
        let mut answer = self.ask("HEAD", &format!("{}/{path}", self.endpoint), 0, 0)?;
        let origin = String::from_iter(self.endpoint.split_inclusive('/').take(3));
        for _ in 0..MAX_REDIRECTS {
            let Some(path) = answer.header("Location").filter(|location| location.starts_with('/')) else {
                break;
            };
            answer = self.ask("HEAD", &format!("{}{path}", origin.trim_end_matches('/')), 0, 0)?;
        }
        let header = |linked: &str, plain: &str| answer.header(linked).or(answer.header(plain));
        let described = || {
            Some(Remote {
                commit: answer.header("X-Repo-Commit")?.into(),
                etag: header("X-Linked-Etag", "ETag")?.trim_start_matches("W/").trim_matches('"').into(),
                size: header("X-Linked-Size", "Content-Length")?.parse().ok()?,
            })
        };
        described().ok_or_else(|| Failure::Network("the server does not answer as Hugging Face does".into()))
    }

    /// Completes `part`, which may hold the start of the file, and checks it.
    pub(crate) fn fetch(
        &self,
        path: &str,
        remote: &Remote,
        part: &mut File,
        progress: &Progress,
    ) -> Result<(), Failure> {
        let (mut held, mut buffer) = (part.seek(io::SeekFrom::End(0))?, vec![0; CHUNK]);
        if held < remote.size {
            let answer = self.ask("GET", &format!("{}/{path}", self.endpoint), MAX_REDIRECTS, held)?;
            if answer.status() != 206 {
                held = part.set_len(0).and(part.rewind()).map(|()| 0)?;
            }
            progress.plan((remote.size - held) as usize);
            let mut body = answer.into_reader().take(remote.size - held);
            while held < remote.size {
                let Ok(count @ 1..) = body.read(&mut buffer) else {
                    return Err(Failure::Network(
                        "the download was cut; run this again to go on with it".into(),
                    ));
                };
                part.write_all(&buffer[..count])?;
                held += count as u64;
                progress.advance(count).map_err(|_| Failure::Cancelled)?;
            }
        }
        part.sync_all().and(part.rewind())?;
        let mut digest = Context::new(&SHA256);
        while let count @ 1.. = part.read(&mut buffer)? {
            digest.update(&buffer[..count]);
        }
        let digest = String::from_iter(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")));
        if held == remote.size && (remote.etag.len() != digest.len() || remote.etag == digest) {
            return Ok(());
        }
        part.set_len(0)?;
        Err(Failure::Damaged)
    }
}
