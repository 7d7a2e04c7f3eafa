//! Whether each DTK suits the driver and the cards. The vendor's tables disagree, so these only
//! warn.

use super::Item;
use super::card::Host;
use super::machine::Present;

/// The leading numbers of `6.3.16-V1.1.0c`.
fn numbers(version: &str) -> Vec<u32> {
    version
        .split('-')
        .next()
        .unwrap_or("")
        .split('.')
        .map_while(|part| part.parse().ok())
        .collect()
}

pub fn checks(host: &Host, toolchains: &[Present]) -> Vec<Item> {
    let driver = host
        .driver()
        .and_then(|(_, version)| version)
        .filter(|it| !numbers(it).is_empty());
    let mut items = Vec::new();
    for (name, dtk) in toolchains
        .iter()
        .filter_map(|it| Some((&it.name, it.dtk.as_ref()?)))
    {
        for row in &host.rows {
            if let Some(oldest) = row
                .oldest_dtk
                .as_ref()
                .filter(|oldest| numbers(dtk) < numbers(oldest))
            {
                let detail = format!(
                    "{name} has DTK {dtk}, and {} needs {oldest} or later",
                    row.target
                );
                items.push(Item::warn(
                    "dtk",
                    detail,
                    "take a newer one from `dcuforge list toolchains`",
                ));
            }
        }
        let releases = host
            .rows
            .iter()
            .flat_map(|row| &row.maker.drivers)
            .filter(|it| numbers(it.0) <= numbers(dtk));
        let (Some(driver), Some((_, wanted))) = (&driver, releases.max_by_key(|it| numbers(it.0)))
        else {
            continue;
        };
        items.push(match numbers(driver) < numbers(wanted) {
            true => Item::warn(
                "dtk",
                format!(
                    "{name} has DTK {dtk}, which came with driver {wanted}; this one is {driver}"
                ),
                "if kernels fail, install a newer driver (`sudo ./rock-*.run`), or take an older \
                 DTK",
            ),
            false => Item::pass("dtk", format!("DTK {dtk} of {name} suits driver {driver}")),
        });
    }
    items
}
