//! The parallel map, and the pipeline.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::ThreadPoolBuilder;
use treewise_core::parallel::{Outlet, map, pipeline, try_map};
use treewise_core::{Error, Result};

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

#[test]
fn a_pipeline_keeps_the_order_and_reads_only_a_little_ahead() {
    for threads in [1, 3] {
        let (fed, mut seen) = (Arc::new(AtomicUsize::new(0)), Vec::new());
        let counter = fed.clone();
        let endless = move |feed: &mut dyn FnMut(usize) -> Result<()>| loop {
            feed(counter.fetch_add(1, Relaxed))?;
        };
        let job = |item: usize, outlet: &Outlet<usize>| match item {
            500.. => Err(Error::Data(item.to_string())),
            _ => outlet.send(2 * item).map(|()| 2 * item + 1),
        };
        let consume = |part: usize| {
            assert!(fed.load(Relaxed) <= part / 2 + 16 * threads + 2);
            seen.push(part);
            Ok::<_, Error>(())
        };
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| pipeline(endless, job, consume)).unwrap_err().to_string(), "500");
        assert!(seen.into_iter().eq(0..1000));
    }
}

#[test]
fn a_pipeline_does_not_wait_for_input_that_it_no_longer_needs() {
    let (_open, silent) = std::sync::mpsc::channel();
    let produce =
        move |feed: &mut dyn FnMut(u8) -> Result<()>| [1].into_iter().chain(silent).try_for_each(feed);
    let ended = pipeline(produce, |item, _| Ok(item), |item| Err(Error::Data(item.to_string())));
    assert_eq!(ended.unwrap_err().to_string(), "1");
}
