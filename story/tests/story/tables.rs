use std::fs;

use serde::Deserialize;
use sideline_story::{Table, TableFolder};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    price: u32,
}

#[test]
fn rows_are_shared_and_a_wrong_file_keeps_them() {
    let folder = tempfile::Builder::new().prefix("tä bles").tempdir().unwrap();
    let items = Table::<Item>::new("items.toml");
    let (file, tables) =
        (folder.path().join("items.toml"), TableFolder::new(folder.path()).with(&items));
    assert!(tables.read()[0].to_string().contains("items.toml"));

    fs::write(&file, "\u{feff}\r\n[\"épée\"]\r\n\r\nprice = 3\r\n").unwrap();
    assert_eq!(tables.read(), []);
    items.copy("épée").unwrap().price = 9;
    assert!(std::sync::Arc::ptr_eq(&items.get("épée").unwrap(), &items.get("épée").unwrap()));

    for (text, place) in [
        ("[a]\nprice = 1\n[b]\nprice = -1", "items.toml:4: invalid value"),
        ("[a]\r\nprice = 1\r\nprise = 2", "items.toml:3: unknown field `prise`"),
        ("[a]\nprice = 1\n\n[b]\n", "items.toml:4: missing field `price`"),
        ("[a]\nprice = 1\n[a]", "items.toml:3: duplicate key"),
        ("\u{feff}# é\n[a", "items.toml:2: "),
    ] {
        fs::write(&file, text).unwrap();
        let error = tables.read()[0].to_string();
        assert!(error.contains(place), "{error}");
    }
    assert_eq!(items.get("épée").unwrap().price, 3);
    assert!(items.get("épee").unwrap_err().to_string().ends_with("did you mean `épée`?"));
}

#[test]
#[cfg(feature = "watch")]
fn a_save_by_renaming_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let items = Table::<Item>::new("items.toml");
    let _watcher = TableFolder::new(folder.path()).with(&items).watch().unwrap();
    for price in [1, 2] {
        fs::write(folder.path().join("draft"), format!("sword.price = {price}")).unwrap();
        fs::rename(folder.path().join("draft"), folder.path().join("items.toml")).unwrap();
        sideline_harness::processes::wait_for(|| {
            items.get("sword").ok().filter(|item| item.price == price)
        });
    }
}

#[test]
fn an_emptied_file_keeps_the_rows() {
    let folder = tempfile::tempdir().unwrap();
    let (items, file) = (Table::<Item>::new("items.toml"), folder.path().join("items.toml"));
    let tables = TableFolder::new(folder.path()).with(&items);
    for text in ["", "sword.price = 1"] {
        fs::write(&file, text).unwrap();
        assert_eq!(tables.read(), []);
    }
    for text in ["", "\u{feff}\r\n", "# Items\n"] {
        fs::write(&file, text).unwrap();
        assert!(tables.read()[0].to_string().contains("items.toml: it has no rows"));
        assert_eq!(items.ids(), ["sword"]);
    }
}

#[test]
#[cfg(feature = "watch")]
fn watching_goes_on_when_the_folder_is_replaced_or_the_file_is_a_link() {
    let root = tempfile::tempdir().unwrap();
    let (folder, items) = (root.path().join("tables"), Table::<Item>::new("items.toml"));
    let save = |file: &std::path::Path, price: u32| {
        fs::write(file, format!("sword.price = {price}")).unwrap();
        sideline_harness::processes::wait_for(|| {
            items.get("sword").ok().filter(|item| item.price == price)
        });
    };
    fs::create_dir(&folder).unwrap();
    let _watcher = TableFolder::new(&folder).with(&items).watch().unwrap();
    for price in [1, 2] {
        fs::remove_dir_all(&folder).unwrap();
        fs::create_dir(&folder).unwrap();
        save(&folder.join("items.toml"), price);
    }
    #[cfg(unix)]
    {
        fs::remove_file(folder.join("items.toml")).unwrap();
        std::os::unix::fs::symlink("../real.toml", folder.join("items.toml")).unwrap();
        [3, 4].into_iter().for_each(|price| save(&root.path().join("real.toml"), price));
    }
}
