//! The way to the models: the record first, then the budget, then each model in turn.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use books::event::{ENGINE, Event};
use books::models::{Call, Model, Models, Reply, Work};
use books::{Decimal, Period, sha256};
use connect::http::Http;
use connect::models::{self, Exchange, Format};
use engine::inquiry::{Answer, Question};
use store::Blob;

use super::{Inquired, Trace};
use crate::{Company, Error, Result};

/// A model that gives no reply this many times in a row is left alone for the rest of the run.
const MOST_SILENCES: u32 = 3;

pub struct Line<'a> {
    models: &'a Models,
    period: Period,
    http: Http,
    deadline: Instant,
    trace: Trace<'a>,
    state: Mutex<State<'a>>,
}

struct State<'a> {
    company: &'a mut Company,
    /// The calls that were paid for, by key.
    recorded: HashMap<String, Call>,
    /// The month's tokens and cost, with the most that calls under way can add.
    spent: (u64, Decimal),
    health: HashMap<String, Health>,
    report: Inquired,
    /// The store failed, so nothing more is asked.
    error: Option<Error>,
}

#[derive(Default)]
struct Health {
    silences: u32,
    format: Format,
}

fn name(model: &Model) -> String {
    format!("{} at {}", model.model, model.host())
}

fn key(model: &Model, question: &Question) -> String {
    sha256(serde_json::json!([name(model), model.max_reply_tokens, question.chat]).to_string().as_bytes())
}

impl<'a> Line<'a> {
    pub fn new(company: &'a mut Company, models: &'a Models, period: Period, replay: bool, trace: Trace<'a>) -> Self {
        let paid = || company.calls().filter(|call| matches!(call.status, Some(200..300)));
        let of_month = paid().filter(|call| call.period == period);
        let spent =
            of_month.fold((0, Decimal::ZERO), |sum, it| (sum.0 + it.input_tokens + it.output_tokens, sum.1 + it.cost));
        // What a gateway sends in place of a reply costs nothing, and is asked for again.
        let recorded = paid()
            .filter(|call| call.failure.as_deref() != Some(models::NOT_JSON))
            .map(|call| (call.key.clone(), call.clone()))
            .collect();
        let state = State {
            company,
            recorded,
            spent,
            health: HashMap::new(),
            report: Inquired { replay, ..Inquired::default() },
            error: None,
        };
        let deadline = Instant::now() + Duration::from_secs(models.budget_seconds.into());
        Self { models, period, http: Http::default(), deadline, trace, state: Mutex::new(state) }
    }

    pub fn ask(&self, question: &Question) -> Option<Answer> {
        let chain = || self.models.chain(question.tier);
        let answer = |model: &Model, reply| Answer { model: model.clone(), reply };
        let recorded = chain().find_map(|model| Some(answer(model, self.recall(model, question)?)));
        recorded.or_else(|| chain().find_map(|model| Some(answer(model, self.call(model, question)?))))
    }

    /// Logs a result that the log does not have.
    pub fn conclude(&self, work: Work) {
        let mut state = self.state();
        if state.report.replay { state.report.differing += 1 } else { state.log(work, &[]) }
    }

    pub fn finish(self) -> Result<Inquired> {
        let State { report, error, .. } = self.state.into_inner().expect("no worker panics");
        error.map_or(Ok(report), Err)
    }

    fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().expect("no worker panics")
    }

    fn recall(&self, model: &Model, question: &Question) -> Option<Reply> {
        let (key, mut state) = (key(model, question), self.state());
        let call = state.recorded.get(&key)?.clone();
        let received = state.company.body(&call.received).map_err(|error| state.error = Some(error)).ok()?;
        state.report.reused += 1;
        (self.trace)(&call);
        models::read(model, &received).ok()
    }

    fn call(&self, model: &Model, question: &Question) -> Option<Reply> {
        let (key, input) = (key(model, question), serde_json::json!(question.chat).to_string().len() as u64 / 3);
        let most = (input + u64::from(model.max_reply_tokens), model.cost(input, model.max_reply_tokens.into()));
        let mut format = self.state().health.entry(name(model)).or_default().format;
        loop {
            self.reserve(model, &key, most)?;
            let started = Instant::now();
            let outcome = models::call(&self.http, model, &question.chat, format, self.deadline);
            let (latency, mut state) = (started.elapsed(), self.state());
            state.spent = (state.spent.0 - most.0, state.spent.1 - most.1);
            let exchange = match outcome {
                Ok(exchange) => exchange,
                Err(why) => {
                    state.health.entry(name(model)).or_default().silences = MOST_SILENCES;
                    return state.warn(format!("{} cannot be used: {why}", name(model)));
                }
            };
            let call = self.account(model, question, &exchange, latency);
            (self.trace)(&call);
            state.record(call, &exchange);
            let is_refused = matches!(exchange.status, Some(400 | 413 | 422));
            let health = state.health.entry(name(model)).or_default();
            health.silences = if is_refused || exchange.status == Some(200) { 0 } else { health.silences + 1 };
            match (exchange.reply, format.simpler()) {
                (Ok(reply), _) => {
                    health.format = health.format.max(format);
                    return Some(reply);
                }
                (Err(_), Some(simpler)) if is_refused && question.chat.schema.is_some() => format = simpler,
                (Err(why), _) => {
                    return state.warn(format!(
                        "{} failed: {}",
                        name(model),
                        why.split('{').next().unwrap_or_default()
                    ));
                }
            }
        }
    }

    /// Sets aside the most that a call can take, if it may be made.
    fn reserve(&self, model: &Model, key: &str, (tokens, cost): (u64, Decimal)) -> Option<()> {
        let mut state = self.state();
        let spent = (state.spent.0 + tokens, state.spent.1 + cost);
        let limits = [
            ("budget_tokens", spent.0 > self.models.budget_tokens),
            ("budget", spent.1 > self.models.budget),
            ("budget_seconds", Instant::now() >= self.deadline),
        ];
        let is_down = state.health.get(&name(model)).is_some_and(|it| it.silences >= MOST_SILENCES);
        if is_down || state.error.is_some() || state.recorded.contains_key(key) {
            None
        } else if state.report.replay {
            state.warn(
                "the record has no reply to some questions; the files, settings or decisions may have changed".into(),
            )
        } else if let Some((limit, _)) = limits.into_iter().find(|(_, is_reached)| *is_reached) {
            state.warn(format!("`{limit}` under [models] is used up, so the smaller items were not investigated"))
        } else {
            state.spent = spent;
            Some(())
        }
    }

    fn account(&self, model: &Model, question: &Question, exchange: &Exchange, latency: Duration) -> Call {
        let (input_tokens, output_tokens) = exchange.usage;
        Call {
            key: key(model, question),
            period: self.period,
            item: question.item,
            step: question.step,
            tier: question.tier,
            model: model.model.clone(),
            host: model.host().into(),
            latency_ms: latency.as_millis() as u64,
            input_tokens,
            output_tokens,
            cost: model.cost(input_tokens, output_tokens),
            status: exchange.status,
            failure: exchange.reply.as_ref().err().cloned(),
            sent: sha256(exchange.sent.as_bytes()),
            received: sha256(exchange.received.as_bytes()),
        }
    }
}

impl State<'_> {
    fn warn<T>(&mut self, warning: String) -> Option<T> {
        self.report.warnings.insert(warning);
        None
    }

    fn record(&mut self, call: Call, exchange: &Exchange) {
        let tokens = call.input_tokens + call.output_tokens;
        self.spent = (self.spent.0 + tokens, self.spent.1 + call.cost);
        self.report.calls += 1;
        self.report.tokens += tokens;
        self.report.cost += call.cost;
        if matches!(call.status, Some(200..300)) {
            self.recorded.insert(call.key.clone(), call.clone());
        }
        self.log(Work::Called(call), &[&exchange.sent, &exchange.received]);
    }

    fn log(&mut self, work: Work, bodies: &[&str]) {
        let event = Event::Models(Box::new(work));
        let blobs = bodies.iter().map(|body| Ok(Blob::new(sha256(body.as_bytes()), body.as_bytes())?));
        let written = blobs
            .collect::<Result<Vec<_>>>()
            .and_then(|blobs| self.company.write(&blobs, |_| Ok((vec![(ENGINE.into(), event.clone())], ()))));
        self.error = self.error.take().or(written.err());
    }
}
