//! Files from Hugging Face, in the cache that its own clients use.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use treewise_core::format::write_atomically;
use treewise_core::memory::size_text;
use treewise_core::{Error, Progress, Result};

use crate::download::{Failure, Server};

const MAIN: &str = "main";

/// One revision of a model.
pub(crate) struct Repository {
    name: String,
    cache: PathBuf,
    /// A commit, once it is known.
    pub(crate) revision: String,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn home() -> Option<PathBuf> {
    let path = |name| variable(name).map(PathBuf::from);
    let caches = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")))
}

fn server() -> Server {
    let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    // `hf auth login` leaves the token in this file.
    let stored = || Some(fs::read_to_string(home()?.join("token")).ok()?.trim().to_owned());
    Server { endpoint: endpoint.trim_end_matches('/').into(), token: variable("HF_TOKEN").or_else(stored) }
}

/// Whether `text` can be a part of a name or a revision, and so of a path in the cache.
pub(crate) fn is_plain(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    !text.is_empty() && !text.starts_with('.') && text.bytes().all(is_allowed)
}

impl Repository {
    /// Without a `revision`, it is the one that the cache has of the main branch, or else the latest.
    pub(crate) fn new(name: &str, revision: Option<&str>) -> Result<Self> {
        let refusal = |cause| Error::file(Path::new(name), cause);
        if !name.splitn(2, '/').chain(revision).all(is_plain) {
            return Err(refusal("there is no such folder, and this is no name of a model on Hugging Face"));
        }
        let cache = variable("HF_HUB_CACHE")
            .map(PathBuf::from)
            .or_else(|| Some(home()?.join("hub")))
            .ok_or_else(|| refusal("there is no home folder for downloads; set HF_HOME"))?;
        let mut repository = Self { name: name.into(), cache, revision: MAIN.into() };
        let main = || fs::read_to_string(repository.folder().join("refs").join(MAIN)).ok();
        if let Some(revision) = revision.map(String::from).or_else(main).filter(|revision| is_plain(revision))
        {
            repository.revision = revision;
        }
        Ok(repository)
    }

    fn folder(&self) -> PathBuf {
        self.cache.join(format!("models--{}", self.name.replace('/', "--")))
    }

    pub(crate) fn cached(&self, file: &str) -> Option<PathBuf> {
        Some(self.folder().join("snapshots").join(&self.revision).join(file)).filter(|path| path.is_file())
    }

    /// Fetches a file that the cache lacks. `None` says that the model has no such file, or is not there.
    pub(crate) fn download(&mut self, file: &str, progress: &Progress) -> Result<Option<PathBuf>> {
        let (name, cache) = (PathBuf::from(&self.name), self.cache.display().to_string());
        let is_offline = |value: String| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str());
        if variable("HF_HUB_OFFLINE").is_some_and(is_offline) {
            let cause = format!("the cache {cache} lacks its {file}, and HF_HUB_OFFLINE forbids a download");
            return Err(Error::file(&name, cause));
        }
        let fetched = self.fetch(file, progress);
        progress.begin(String::new());
        let cause = match fetched {
            Ok(()) => return Ok(self.cached(file)),
            Err(Failure::Status(404)) => return Ok(None),
            Err(Failure::Cancelled) => return Err(Error::Cancelled),
            Err(Failure::Status(401 | 403)) => {
                "there is no such folder or model, or it is private or gated and needs your HF_TOKEN".into()
            }
            Err(Failure::Status(status)) => format!("the server answers with the status {status}"),
            Err(Failure::Network(cause)) => cause,
            Err(Failure::Disk(error)) => format!("{cache}: {error}; HF_HOME sets another folder"),
            Err(Failure::Damaged) => "it arrived damaged, and was not kept; run this again".into(),
        };
        Err(Error::file(&name, format!("its {file} cannot be downloaded: {cause}")))
    }

    /// A file's content is a blob, to which the folder of its commit has a link. The link is made last.
    fn fetch(&mut self, file: &str, progress: &Progress) -> Result<(), Failure> {
        let (server, folder, path) =
            (server(), self.folder(), |revision: &str| format!("{}/resolve/{revision}/{file}", self.name));
        let remote = server.describe(&path(&self.revision))?;
        if !is_plain(&remote.commit) || !is_plain(&remote.etag) {
            return Err(Failure::Network("the server's names for it are malformed".into()));
        }
        let (blob, snapshot) =
            (folder.join("blobs").join(&remote.etag), folder.join("snapshots").join(&remote.commit));
        [&folder.join("blobs"), &folder.join("refs"), &snapshot]
            .into_iter()
            .try_for_each(fs::create_dir_all)?;
        if !blob.is_file() {
            let (size, cache) = (size_text(remote.size as usize), self.cache.display());
            progress.announce(format!("downloading {file} of {} ({size}) into {cache}", self.name));
            progress.begin(format!("downloading {file}"));
            let partial = blob.with_added_extension("part");
            let mut part =
                File::options().read(true).write(true).create(true).truncate(false).open(&partial)?;
            // Another process may be fetching it.
            part.lock()?;
            if !blob.is_file() {
                server.fetch(&path(&remote.commit), &remote, &mut part, progress)?;
                fs::rename(&partial, &blob)?;
            }
        }
        #[cfg(unix)]
        let linked =
            std::os::unix::fs::symlink(Path::new("../../blobs").join(&remote.etag), snapshot.join(file));
        #[cfg(not(unix))]
        let linked = fs::hard_link(&blob, snapshot.join(file));
        linked.or_else(|error| if snapshot.join(file).is_file() { Ok(()) } else { Err(error) })?;
        if std::mem::replace(&mut self.revision, remote.commit) == MAIN {
            let written = write_atomically(&folder.join("refs").join(MAIN), |out| {
                out.write_all(self.revision.as_bytes())
            });
            written.map_err(std::io::Error::other)?;
        }
        Ok(())
    }
}
