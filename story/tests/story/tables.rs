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
