//! Runs jobs side by side.

use std::sync::Mutex;

/// The results are in the order of the items, which are also begun in that order.
pub fn map<Item: Send, Output: Send>(
    items: impl IntoIterator<Item = Item, IntoIter: Send>,
    threads: u32,
    job: impl Fn(Item) -> Output + Sync,
) -> Vec<Output> {
    let pending = Mutex::new(items.into_iter().enumerate());
    let next = || pending.lock().expect("no job runs under it").next();
    let work = || -> Vec<(usize, Output)> {
        std::iter::from_fn(next)
            .map(|(place, item)| (place, job(item)))
            .collect()
    };
    let mut done = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let mut done = work();
        for other in others {
            done.extend(other.join().expect("a panic aborts"));
        }
        done
    });
    done.sort_by_key(|(place, _)| *place);
    done.into_iter().map(|(_, output)| output).collect()
}
