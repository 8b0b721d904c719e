//! `[models]` in `tieout.toml`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Decimal, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Small,
    Medium,
    Large,
    Verifier,
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Models {
    pub small: Option<Model>,
    pub medium: Option<Model>,
    pub large: Option<Model>,
    pub verifier: Option<Model>,
    /// What one run may spend, in the currency of the models' prices.
    pub budget: Decimal,
    pub budget_tokens: u64,
    pub budget_seconds: u32,
    /// How many open items are looked into, the largest first.
    pub max_items: usize,
    /// How many calls are under way at once.
    pub concurrency: usize,
    /// Names to mask, beyond those that the files show to be people's.
    pub mask: Vec<Text>,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            small: None,
            medium: None,
            large: None,
            verifier: None,
            budget: 5.into(),
            budget_tokens: 1_000_000,
            budget_seconds: 300,
            max_items: 200,
            concurrency: 4,
            mask: Vec::new(),
        }
    }
}

impl Models {
    pub fn is_empty(&self) -> bool {
        self.tier(Tier::Medium).is_none()
    }

    /// The model of `tier`, or of the nearest tier that is given.
    pub fn tier(&self, tier: Tier) -> Option<&Model> {
        let Self { small, medium, large, verifier, .. } = self;
        let nearest = match tier {
            Tier::Small => [small, medium, large, verifier],
            Tier::Medium => [medium, large, small, verifier],
            Tier::Large => [large, medium, small, verifier],
            Tier::Verifier => [verifier, large, medium, small],
        };
        nearest.into_iter().flatten().next()
    }

    /// The model of `tier`, then those that stand in when it fails.
    pub fn chain(&self, tier: Tier) -> impl Iterator<Item = &Model> {
        self.tier(tier).into_iter().flat_map(|first| std::iter::once(first).chain(&first.failover))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Anthropic,
    Gemini,
    Groq,
    #[serde(alias = "llama.cpp")]
    Llamacpp,
    Mistral,
    Nebius,
    Ollama,
    Openai,
}

impl Provider {
    /// Its address, and the variable that usually holds its key.
    pub fn defaults(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Anthropic => ("https://api.anthropic.com/v1", Some("ANTHROPIC_API_KEY")),
            Self::Gemini => ("https://generativelanguage.googleapis.com/v1beta", Some("GEMINI_API_KEY")),
            Self::Groq => ("https://api.groq.com/openai/v1", Some("GROQ_API_KEY")),
            Self::Llamacpp => ("http://127.0.0.1:9931/v1", None),
            Self::Mistral => ("https://api.mistral.ai/v1", Some("MISTRAL_API_KEY")),
            Self::Nebius => ("https://api.tokenfactory.nebius.com/v1", Some("NEBIUS_API_KEY")),
            Self::Ollama => ("http://localhost:11434/v1", None),
            Self::Openai => ("https://api.openai.com/v1", Some("OPENAI_API_KEY")),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Model {
    pub provider: Option<Provider>,
    pub url: Option<String>,
    pub model: Text,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// Where the model's name does not show it.
    pub family: Option<Text>,
    pub timeout_seconds: f64,
    pub max_reply_tokens: u32,
    /// For a million tokens.
    pub input_price: Decimal,
    pub output_price: Decimal,
    pub failover: Vec<Model>,
}

impl Default for Model {
    fn default() -> Self {
        let (provider, url, model, key_env, family, input_price, output_price, failover) = Default::default();
        let (timeout_seconds, max_reply_tokens) = (60.0, 2048);
        Self {
            provider,
            url,
            model,
            key_env,
            family,
            timeout_seconds,
            max_reply_tokens,
            input_price,
            output_price,
            failover,
        }
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let model = Self::deserialize(deserializer)?;
        model.mistake().map_or(Ok(model), |mistake| Err(serde::de::Error::custom(mistake)))
    }
}

impl Model {
    /// The base address, without a closing slash.
    pub fn address(&self) -> &str {
        self.url.as_deref().or(self.provider.map(|it| it.defaults().0)).unwrap_or_default().trim_end_matches('/')
    }

    /// The server's host and port, which is what tells providers apart.
    pub fn host(&self) -> &str {
        self.address().split('/').nth(2).unwrap_or_default()
    }

    /// Models of one family tend to make the same mistakes.
    pub fn family(&self) -> Text {
        const FAMILIES: [(&str, &str); 8] = [
            ("claude", "claude"),
            ("deepseek", "deepseek"),
            ("llama", "llama"),
            ("qwen", "qwen"),
            ("gemini", "gemini"),
            ("gemma", "gemini"),
            ("gpt", "gpt"),
            ("tral", "mistral"),
        ];
        let name = self.model.rsplit('/').next().unwrap_or_default().to_lowercase();
        let known = FAMILIES.iter().find(|(mark, _)| name.contains(mark)).map(|(_, family)| *family);
        let stem = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        self.family.as_ref().map_or_else(|| known.unwrap_or(stem).into(), Text::to_lowercase)
    }

    pub fn cost(&self, input_tokens: u64, output_tokens: u64) -> Decimal {
        let at = |price: Decimal, tokens: u64| price.saturating_mul(tokens.into());
        (at(self.input_price, input_tokens).saturating_add(at(self.output_price, output_tokens))
            / Decimal::from(1_000_000))
        .normalize()
    }

    fn mistake(&self) -> Option<&'static str> {
        let is_name = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_price = |price: Decimal| !price.is_sign_negative() && price <= 1_000_000.into();
        let is_web = ["http://", "https://"].iter().any(|scheme| self.address().starts_with(scheme));
        let mistakes = [
            (self.model.trim().is_empty(), "a model needs its name, as `model`"),
            (
                !is_web || self.host().is_empty(),
                "a model needs a `provider`, or a `url` that starts with http:// or https://",
            ),
            (self.address().contains(['@', '?']), "a `url` holds no key or password; name a variable in `key_env`"),
            (!self.key_env.iter().all(is_name), "`key_env` is the name of an environment variable, not the key itself"),
            (!(0.01..=3600.0).contains(&self.timeout_seconds), "`timeout_seconds` is above 0 and at most 3600"),
            (!is_price(self.input_price) || !is_price(self.output_price), "a price is between 0 and 1000000"),
            (self.failover.iter().any(|it| !it.failover.is_empty()), "list every `failover` under the tier itself"),
        ];
        mistakes.into_iter().find_map(|(is_made, mistake)| is_made.then_some(mistake))
    }
}
