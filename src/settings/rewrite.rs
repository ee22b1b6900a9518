//! Saves settings over a scene file that a person may have written, keeping its comments, order and spelling.

use toml_edit::{ArrayOfTables, DocumentMut, Item, RawString, Table, TomlError};

use super::file::plain_text;

/// Returns the scene file `old`, edited to hold the settings and the keys of the scene file `new`.
pub(crate) fn rewritten(old: &str, new: &str) -> Result<String, TomlError> {
    let mut document: DocumentMut = old.parse()?;
    let mut new: DocumentMut = new.parse()?;
    let take = |document: &mut DocumentMut| {
        ["layer", "key"].map(|name| {
            document.remove(name).and_then(|tables| tables.into_array_of_tables().ok()).unwrap_or_default()
        })
    };
    let ([old_layers, old_keys], [new_layers, new_keys]) = (take(&mut document), take(&mut new));
    let mut orphaned = rewrite_table(&mut document, &new);
    let time = |_, key: &Table| key.get("at")?.as_value().map(plain_text)?.parse::<f64>().ok();
    let layers = rewritten_tables(old_layers, new_layers, |index, _| Some(index as f64), &mut orphaned);
    let keys = rewritten_tables(old_keys, new_keys, time, &mut orphaned);
    let mut positions = 1..;
    for (name, mut tables) in
        [("layer", layers), ("key", keys)].into_iter().filter(|(_, tables)| !tables.is_empty())
    {
        tables.iter_mut().for_each(|table| table.set_position(positions.next()));
        document.insert(name, Item::ArrayOfTables(tables));
    }
    orphaned += &text(Some(document.trailing()));
    document.set_trailing(orphaned);
    Ok(document.to_string())
}

/// Edits each new table into the old one that has its `rank`, which is found from its index and its values. `orphaned`
/// holds the comments that have lost their line, and that go before the next table.
fn rewritten_tables(
    old: ArrayOfTables,
    new: ArrayOfTables,
    rank: impl Fn(usize, &Table) -> Option<f64>,
    orphaned: &mut String,
) -> ArrayOfTables {
    let comments = |table: &mut Table| text(table.decor().prefix()) + &rewrite_table(table, &Table::new());
    let ranked = |tables: ArrayOfTables| {
        tables.into_iter().enumerate().map(|(index, table)| (rank(index, &table), table))
    };
    let mut old = ranked(old).peekable();
    let mut tables = ArrayOfTables::new();
    for (wanted_rank, wanted) in ranked(new) {
        while let Some((_, mut removed)) = old.next_if(|(rank, _)| *rank < wanted_rank) {
            *orphaned += &comments(&mut removed);
        }
        let mut table =
            old.next_if(|(rank, _)| *rank == wanted_rank).map_or_else(|| wanted.clone(), |(_, table)| table);
        let above =
            std::mem::replace(orphaned, rewrite_table(&mut table, &wanted)) + &text(table.decor().prefix());
        table.decor_mut().set_prefix(above);
        tables.push(table);
    }
    orphaned.extend(old.map(|(_, mut removed)| comments(&mut removed)));
    tables
}

/// Gives `table` the values of `new`. Returns the comments at its end that have lost their line.
fn rewrite_table(table: &mut Table, new: &Table) -> String {
    lift_comments_out_of_changed_arrays(new, table);
    let mut orphaned = remove_values_not_in(new, table);
    for (name, item) in new {
        match (table.get_mut(name), item) {
            // Names such as `param.rings` are tables within the table.
            (Some(Item::Table(inner)), Item::Table(wanted)) => orphaned += &rewrite_table(inner, wanted),
            (Some(Item::Value(kept)), Item::Value(value)) if plain_text(kept) == plain_text(value) => {}
            (Some(Item::Value(changed)), Item::Value(value)) => {
                let spaces_and_comment = changed.decor().clone();
                *changed = value.clone();
                *changed.decor_mut() = spaces_and_comment;
            }
            // The name carries the comment before it, which may be its group's heading.
            _ => _ = table.insert_formatted(new.key(name).expect("it is listed"), item.clone()),
        }
    }
    orphaned
}

fn text(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().to_owned()
}

/// An array that is replaced or removed would take the comments between its numbers with it. They move above its key.
fn lift_comments_out_of_changed_arrays(new: &Table, table: &mut Table) {
    for (mut key, item) in table.iter_mut() {
        let Some(old) = item.as_value() else { continue };
        let is_kept = new.get(key.get()).and_then(Item::as_value).map(plain_text) == Some(plain_text(old));
        let Some(array) = old.as_array().filter(|_| !is_kept) else { continue };
        let gaps = array.iter().flat_map(|number| [number.decor().prefix(), number.decor().suffix()]);
        let mut above = text(key.leaf_decor().prefix());
        for gap in gaps.chain([Some(array.trailing())]).map(text) {
            above.extend(
                gap.lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]),
            );
        }
        key.leaf_decor_mut().set_prefix(above);
    }
}

/// Removes the settings that have become automatic. Their comments move to the next line that stays.
fn remove_values_not_in(new: &Table, table: &mut Table) -> String {
    let mut orphaned = String::new();
    for (mut key, item) in table.iter_mut() {
        orphaned += &text(key.leaf_decor().prefix());
        if new.contains_key(key.get()) {
            key.leaf_decor_mut().set_prefix(std::mem::take(&mut orphaned));
            continue;
        }
        let after_value = text(item.as_value().and_then(|value| value.decor().suffix()));
        if after_value.contains('#') {
            orphaned += after_value.trim();
            orphaned += "\n";
        }
    }
    table.retain(|name, _| new.contains_key(name));
    orphaned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_within_an_array_stay() {
        let old = "eye = [\n  1, # x\n  2, # y\n  3 # z\n]\n";
        assert_eq!(rewritten(old, "eye = [1.0, 2.0, 3.0]\n").unwrap(), old);
        assert_eq!(
            rewritten(old, "eye = [1.0, 2.0, 4.0]\n").unwrap(),
            "# x\n# y\n# z\neye = [1.0, 2.0, 4.0]\n"
        );
        assert_eq!(rewritten(old, "").unwrap(), "# x\n# y\n# z\n");
    }

    #[test]
    fn keys_keep_their_comments_while_others_come_and_go() {
        let old =
            "seed = 1\n\n# Opening\n[[key]]\nat = 1 # soon\nwarp = 1\n\n# Gone\n[[key]]\nat = 2\nwarp = 2\n";
        let new = "seed = 1\n\n[[key]]\nat = 0.5\nseed = 2\n\n[[key]]\nat = 1\nwarp = 0.5\n";
        let expected = "seed = 1\n\n[[key]]\nat = 0.5\nseed = 2\n\n# Opening\n[[key]]\nat = 1 # soon\nwarp = 0.5\n\n# Gone\n";
        assert_eq!(rewritten(old, new).unwrap(), expected);
    }

    #[test]
    fn comments_order_and_spelling_stay() {
        let old = "# Lecture 3\nversion = 1\ntile = 2 # twice\n# How deep\namount = 0.2 # was 0.3\nseed = 4 # lucky\n# End\n";
        let new = "version = 1\n\n# Noise\nwarp = 1.0\nseed = 5\ntile = 2.0\n";
        let expected = "# Lecture 3\nversion = 1\ntile = 2 # twice\n# How deep\n# was 0.3\nseed = 5 # lucky\n\n# Noise\nwarp = 1.0\n# End\n";
        assert_eq!(rewritten(old, new).unwrap(), expected);
        assert_eq!(rewritten(expected, new).unwrap(), expected);
    }
}
