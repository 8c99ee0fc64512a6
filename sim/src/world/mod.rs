//! Runs a plan: jumps the clock from one thing due to the next, and carries frames between actors.

mod describe;
mod network;
mod nodes;
mod recorder;
mod results;
mod script;
mod traffic;

use crate::{
    broker::Millis,
    limits::{MAX_STEPS, exceeded},
    report::Ending,
    scenario::{plan::Plan, step::ActorId},
};
use kafka_xray_codec::Result;
use network::Network;
use nodes::{Input, Node};
use recorder::Recorder;
use std::collections::BTreeMap;

/// Something that will happen at a known time.
enum Due {
    Input(ActorId, Input),
    ScriptStep(usize),
    Move(usize),
    /// Also names the script's next step, if that is waiting.
    EndOfWait(Option<usize>),
    Thaw(ActorId),
    /// Nothing, but the run lasts until then: to a fork, or until a broker resends a lost request.
    KeepGoing,
}

pub(crate) struct World<'a> {
    plan: &'a Plan,
    now: Millis,
    /// Ordered by time, and then by when it was scheduled.
    agenda: BTreeMap<(Millis, u64), Due>,
    scheduled: u64,
    nodes: Vec<Node>,
    network: Network,
    recorder: Recorder<'a>,
    ending: Ending,
}

impl<'a> World<'a> {
    pub fn run(plan: &'a Plan) -> Result<Self> {
        let mut world = Self {
            plan,
            now: 0,
            agenda: BTreeMap::new(),
            scheduled: 0,
            nodes: Node::all(plan),
            network: Network::new(plan),
            recorder: Recorder::new(plan),
            ending: Ending::Finished,
        };
        world.schedule_script();
        for _ in 0..MAX_STEPS {
            if !world.step()? {
                return Ok(world);
            }
        }
        Err(exceeded(format!(
            "the run passed the limit of {MAX_STEPS} steps at {} ms; end it sooner with untilMs",
            world.now
        )))
    }

    fn schedule(&mut self, time: Millis, due: Due) {
        self.scheduled += 1;
        self.agenda.insert((time, self.scheduled), due);
    }

    /// Does the next thing. False if the run is over.
    fn step(&mut self) -> Result<bool> {
        let due_at = self.agenda.first_key_value().map(|(key, _)| key.0);
        let timer = self.next_timer().filter(|&(time, _)| match due_at {
            Some(due_at) => time < due_at,
            // Idle clients poll and heartbeat for ever, so timers alone do not keep a run going.
            None => time <= self.now || self.nodes.iter().any(Node::is_in_call),
        });
        let Some(time) = timer.map(|timer| timer.0).or(due_at) else {
            return Ok(false);
        };
        if time > self.plan.until_ms.into() {
            self.ending = Ending::TimeLimit;
            return Ok(false);
        }
        self.now = self.now.max(time);
        self.recorder.set_time(self.now);
        if let Some((_, actor)) = timer {
            self.fire_timer(actor)?;
        } else if let Some((_, due)) = self.agenda.pop_first() {
            self.perform(due)?;
        }
        Ok(true)
    }

    fn next_timer(&self) -> Option<(Millis, ActorId)> {
        let timers = self.nodes.iter().enumerate();
        timers
            .filter_map(|(actor, node)| Some((node.timer()?, actor)))
            .min()
    }

    fn perform(&mut self, due: Due) -> Result<()> {
        match due {
            Due::Input(actor, input) => self.deliver(actor, input),
            Due::ScriptStep(index) => self.start_script_step(index),
            Due::Move(index) => self.start(&self.plan.moves[index].step, None),
            Due::EndOfWait(next) => self.end_wait(next),
            Due::Thaw(actor) => self.thaw(actor),
            Due::KeepGoing => Ok(()),
        }
    }
}
