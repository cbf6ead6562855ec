//! Generic loops in the widest registers that the processor has.

use treewise_nn::simd::ARCH;

/// The closure must be `#[inline(always)]`. The bound makes it `FnOnce` alone; another kind is called through a shim,
/// which keeps the narrowest instructions.
#[inline(always)]
pub(crate) fn widest<R>(work: impl FnOnce() -> R) -> R {
    ARCH.dispatch(work)
}
