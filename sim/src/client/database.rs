//! A database beside Kafka. Each call is one transaction of its own, which no abort in Kafka undoes.

use super::{Call, Failure, Payload, host::Host};
use crate::{
    broker::TopicPartition,
    report::{EventKind, Table},
    words,
};
use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

/// The name under which stored offsets are shown.
pub(crate) const OFFSETS_TABLE: &str = "offsets";

/// What is on its disk, and so outlives a crash.
#[derive(Default)]
pub(crate) struct Database {
    tables: BTreeMap<String, Vec<Payload>>,
    pub offsets: BTreeMap<TopicPartition, i64>,
}

pub(crate) struct Insertion {
    /// Each gets all the rows.
    pub tables: Vec<String>,
    pub rows: Vec<Payload>,
    pub offsets: BTreeMap<TopicPartition, i64>,
}

impl Database {
    pub fn rows(&self, table: &str) -> &[Payload] {
        self.tables.get(table).map_or(&[], Vec::as_slice)
    }

    fn table(&self, name: &str) -> Table {
        let rows = self.rows(name).iter();
        Table {
            name: name.into(),
            rows: (rows.map(|row| row.value.clone().unwrap_or_default())).collect(),
        }
    }

    fn insert(&mut self, insertion: Insertion) -> (Vec<Table>, String) {
        let mut changed = Vec::new();
        for name in &insertion.tables {
            let rows = self.tables.entry(name.clone()).or_default();
            rows.extend_from_slice(&insertion.rows);
            changed.push(self.table(name));
        }
        let mut summary = format!(
            "commits {} to {}",
            words::counted(insertion.rows.len(), "row"),
            words::sample(&insertion.tables)
        );
        if !insertion.offsets.is_empty() {
            self.offsets.extend(insertion.offsets);
            changed.push(Table {
                name: OFFSETS_TABLE.into(),
                rows: words::positions(&self.offsets),
            });
            summary += " with the offsets";
        }
        (changed, summary)
    }

    fn delete(&mut self, name: &str) -> (Vec<Table>, String) {
        let count = match name {
            OFFSETS_TABLE => std::mem::take(&mut self.offsets).len(),
            _ => self.tables.remove(name).map_or(0, |rows| rows.len()),
        };
        let (count, table) = (words::counted(count, "row"), words::clip(name));
        let summary = format!("deletes {count} from {table}");
        (vec![self.table(name)], summary)
    }
}

pub(super) async fn run(host: Host, database: Rc<RefCell<Database>>) {
    loop {
        let change = match host.next_call().await {
            Call::Insert(insertion) => Ok(database.borrow_mut().insert(insertion)),
            Call::Delete(table) => Ok(database.borrow_mut().delete(&table)),
            _ => Err(Failure::illegal("a database cannot do this")),
        };
        host.finish_call(change.map(|(tables, summary)| {
            host.emit(EventKind::Database { tables }, summary);
            None
        }));
    }
}
