//! A predictor in a file.

use std::path::Path;

use treewise_core::format::container::Container;
use treewise_core::{Error, Result};

use super::model::{Engine, Header};
use super::network::{Encoding, ExampleNetwork};
use super::on_gram::decided_classes;
use super::{Learner, Predictor};
use crate::kernel::CompositeKernel;
use crate::learn::RecursiveNetwork;
use crate::learn::dual::KernelMachine;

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
        match &self.engine {
            Engine::Machine(machine) => machine.store(&mut container),
            Engine::Network(ExampleNetwork { encoding, network }) => {
                container.put_field("encoding", encoding);
                network.store(&mut container, "network");
            }
        }
        container.save(path.as_ref())
    }

    /// Reads a model that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Container::load(path.as_ref(), KIND, FORMAT_VERSION, |container| {
            let header: Header = container.field("header")?;
            let classes = header.classes.len();
            let require = |fits: bool| fits.then_some(()).ok_or("its parts do not fit its task and classes");
            require(header.is_sound())?;
            let engine = if header.learner == Learner::Recursive {
                let encoding: Encoding = container.field("encoding")?;
                require(encoding.is_sound(classes))?;
                let network =
                    RecursiveNetwork::restore(container, "network", &encoding.settings, encoding.shape)?;
                Engine::Network(ExampleNetwork { encoding, network })
            } else {
                let machine = KernelMachine::restore(container)?;
                require(machine.decisions.len() == decided_classes(classes).len())?;
                Engine::Machine(machine)
            };
            Ok(Self { header, engine })
        })
    }
}
