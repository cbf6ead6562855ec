//! The parallel map.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::ThreadPoolBuilder;
use treewise_core::parallel::{map, try_map};

#[test]
fn results_keep_their_order_and_the_earliest_error_wins() {
    for threads in [1, 2, 7] {
        ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for count in [0, 1, 5000] {
                assert!(map(0..count, |item| 2 * item).into_iter().eq((0..count).map(|item| 2 * item)));
            }
            assert_eq!(
                try_map(0..5000, |item| if item % 1200 == 1199 { Err(item) } else { Ok(()) }),
                Err(1199)
            );
        });
    }
}

#[test]
fn an_error_spares_the_later_jobs() {
    let started = AtomicUsize::new(0);
    let fail = |_| Err::<(), _>(started.fetch_add(1, Relaxed));
    let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(pool.install(|| try_map(0..5000, fail)), Err(0));
    assert_eq!(started.into_inner(), 1);
}
