//! A predictor in a file.

use std::path::Path;

use treewise_core::format::container::Container;
use treewise_core::{Error, Result};

use super::Predictor;
use super::header::Header;
use super::scorer::MISFIT;
use crate::kernel::CompositeKernel;

const KIND: &str = "predictor";
const FORMAT_VERSION: u32 = 1;

impl Predictor {
    /// Writes the model. If that fails, an older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_typed(path, self.typed_classes())
    }

    /// What was given to [`save_typed`](Self::save_typed).
    #[doc(hidden)]
    pub fn typed_classes(&self) -> Option<&str> {
        self.header.typed_classes.as_deref()
    }

    /// Writes the model with the Python package's description of its classes.
    #[doc(hidden)]
    pub fn save_typed(&self, path: impl AsRef<Path>, typed_classes: Option<&str>) -> Result<()> {
        if let Some(name) = self.kernel().and_then(CompositeKernel::user_defined) {
            let cause =
                format!("cannot be written: a program defined the kernel {name}, so no file can hold it");
            return Err(Error::file(path.as_ref(), cause));
        }
        let (mut container, mut header) = (Container::new(KIND, FORMAT_VERSION), self.header.clone());
        header.typed_classes = typed_classes.map(Into::into);
        container.put_field("header", &header);
        self.model.save(&mut container);
        container.save(path.as_ref())
    }

    /// Reads a model that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Container::load(path.as_ref(), KIND, FORMAT_VERSION, |container| {
            let header: Header = container.field("header")?;
            if !header.is_sound() {
                return Err(MISFIT.into());
            }
            let model = (header.learner.entry().algorithm.load)(container, &header.classes)?;
            Ok(Self { header, model })
        })
    }
}
