//! What `config.json` says of a model, in the same terms for all architectures.

use std::f32::consts::TAU;

use serde_json::Value;

/// Far above any model that a CPU can run, and low enough that no product of sizes overflows.
const MAX_SIZE: u64 = 1 << 24;
const MAX_DEPTH: usize = 1000;
/// Room for the special pieces, and for windows to overlap.
const MIN_POSITIONS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Bert,
    DistilBert,
    Gpt2,
    GptNeoX,
    Llama,
}

/// How attention and the feed-forward block join the residual stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Residual {
    PostNorm,
    PreNorm,
    /// Both blocks read the layer's input.
    Parallel,
}

#[derive(Clone, Copy)]
pub(crate) enum Activation {
    Gelu,
    /// GELU by way of tanh.
    ApproximateGelu,
    Relu,
    Silu,
}

/// The pieces around a causal model's text.
#[derive(Clone)]
pub(crate) struct Ends {
    pub(crate) start: u32,
    pub(crate) ends: Vec<u32>,
}

#[derive(Clone)]
pub(crate) struct Config {
    pub(crate) family: Family,
    pub(crate) depth: usize,
    pub(crate) width: usize,
    pub(crate) inner_width: usize,
    pub(crate) heads: usize,
    /// Fewer than `heads` under grouped-query attention.
    pub(crate) key_heads: usize,
    pub(crate) head_width: usize,
    pub(crate) vocabulary: usize,
    /// The most pieces in a window, and the row of the first one's position.
    pub(crate) positions: usize,
    pub(crate) first_position: usize,
    /// Of the rotary embedding; empty if positions are learnt.
    pub(crate) frequencies: Vec<f32>,
    /// Whether each product of a layer has one.
    pub(crate) biases: [bool; 4],
    pub(crate) epsilon: f32,
    pub(crate) residual: Residual,
    pub(crate) activation: Activation,
    pub(crate) causal: Option<Ends>,
    /// Whether the embeddings also predict the next piece.
    pub(crate) is_tied: bool,
}

/// The value under the first of these keys that is there.
fn find<'a>(json: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().filter_map(|key| json.pointer(&format!("/{key}"))).find(|value| !value.is_null())
}

fn size(json: &Value, keys: &[&str], default: Option<usize>) -> Result<usize, String> {
    let Some(value) = find(json, keys) else { return default.ok_or(format!("{} is missing", keys[0])) };
    let size = value.as_u64().filter(|size| (1..=MAX_SIZE).contains(size));
    size.map(|size| size as usize).ok_or(format!("{} must be from 1 to {MAX_SIZE}, not {value}", keys[0]))
}

fn number(json: &Value, keys: &[&str], default: f32) -> Result<f32, String> {
    let Some(value) = find(json, keys) else { return Ok(default) };
    let number =
        value.as_f64().map(|number| number as f32).filter(|number| number.is_normal() && *number > 0.0);
    number.ok_or(format!("{} must be above 0, not {value}", keys[0]))
}

fn text<'a>(json: &'a Value, keys: &[&str]) -> Option<&'a str> {
    find(json, keys)?.as_str()
}

impl Config {
    pub(crate) fn new(json: &Value) -> Result<Self, String> {
        let flag = |key: &str, default: bool| json[key].as_bool().unwrap_or(default);
        let kind = text(json, &["model_type"]).ok_or("model_type is missing")?;
        let (family, residual) = match kind {
            "bert" | "roberta" | "xlm-roberta" | "camembert" => (Family::Bert, Residual::PostNorm),
            "distilbert" => (Family::DistilBert, Residual::PostNorm),
            "gpt2" => (Family::Gpt2, Residual::PreNorm),
            "gpt_neox" if flag("use_parallel_residual", true) => (Family::GptNeoX, Residual::Parallel),
            "gpt_neox" => (Family::GptNeoX, Residual::PreNorm),
            "llama" => (Family::Llama, Residual::PreNorm),
            _ => {
                return Err(format!(
                    "the architecture {kind:?} is not supported; treewise runs bert, roberta, xlm-roberta, camembert, \
                     distilbert, gpt2, gpt_neox and llama, and in Python takes any function as an encoder"
                ));
            }
        };
        let variants = [
            (
                "position_embedding_type",
                text(json, &["position_embedding_type"]).is_some_and(|kind| kind != "absolute"),
            ),
            ("is_decoder", residual == Residual::PostNorm && flag("is_decoder", false)),
            ("scale_attn_weights", !flag("scale_attn_weights", true)),
            ("scale_attn_by_inverse_layer_idx", flag("scale_attn_by_inverse_layer_idx", false)),
            ("quantization_config", find(json, &["quantization_config"]).is_some()),
        ];
        if let Some((key, _)) = variants.into_iter().find(|(_, is_used)| *is_used) {
            return Err(format!("{key} = {} is not supported", json[key]));
        }
        let default_activation = match family {
            Family::Gpt2 => "gelu_new",
            Family::Llama => "silu",
            _ => "gelu",
        };
        let activation = match text(json, &["hidden_act", "activation_function", "activation"])
            .unwrap_or(default_activation)
        {
            "gelu" => Activation::Gelu,
            "gelu_new" | "gelu_fast" | "gelu_pytorch_tanh" => Activation::ApproximateGelu,
            "relu" => Activation::Relu,
            "silu" | "swish" => Activation::Silu,
            other => return Err(format!("the activation {other:?} is not supported")),
        };
        let width = size(json, &["hidden_size", "n_embd", "dim"], None)?;
        let heads = size(json, &["num_attention_heads", "n_head", "n_heads"], None)?;
        let head_width = size(json, &["head_dim"], Some(width / heads))?;
        // RoBERTa counts positions from after its padding.
        let padding = json["pad_token_id"].as_u64().unwrap_or(1).min(MAX_SIZE) as usize;
        let first_position = if family == Family::Bert && kind != "bert" { padding + 1 } else { 0 };
        let default_epsilon = match family {
            Family::Bert | Family::DistilBert => 1e-12,
            Family::Gpt2 | Family::GptNeoX => 1e-5,
            Family::Llama => 1e-6,
        };
        let (in_attention, in_feed_forward) = match family {
            Family::Llama => (flag("attention_bias", false), flag("mlp_bias", false)),
            _ => (flag("attention_bias", true), true),
        };
        let config = Self {
            biases: [in_attention, in_attention, in_feed_forward, in_feed_forward],
            family,
            depth: size(json, &["num_hidden_layers", "n_layer", "n_layers"], None)?,
            width,
            inner_width: size(json, &["intermediate_size", "n_inner", "hidden_dim"], Some(4 * width))?,
            heads,
            key_heads: size(json, &["num_key_value_heads"], Some(heads))?,
            head_width,
            vocabulary: size(json, &["vocab_size"], None)?,
            positions: size(json, &["n_positions", "max_position_embeddings"], None)?
                .saturating_sub(first_position),
            first_position,
            frequencies: frequencies(json, family, head_width)?,
            epsilon: number(
                json,
                &["layer_norm_eps", "layer_norm_epsilon", "rms_norm_eps"],
                default_epsilon,
            )?,
            residual,
            activation,
            causal: (residual != Residual::PostNorm).then(|| Ends::new(json)).transpose()?,
            is_tied: flag("tie_word_embeddings", family == Family::Gpt2),
        };
        let fits = head_width > 0
            && (family == Family::Llama || (heads * head_width == width && heads == config.key_heads))
            && heads % config.key_heads == 0
            && 2 * config.frequencies.len() <= head_width
            && config.depth <= MAX_DEPTH
            && config.positions >= MIN_POSITIONS;
        fits.then_some(config).ok_or("its sizes do not fit together".into())
    }

    /// The widths of a piece's queries, and of its keys or its values.
    pub(crate) fn attention_widths(&self) -> (usize, usize) {
        (self.heads * self.head_width, self.key_heads * self.head_width)
    }
}

impl Ends {
    fn new(json: &Value) -> Result<Self, String> {
        let vocabulary = size(json, &["vocab_size"], None)? as u64;
        let ids = |key: &str| -> Vec<u32> {
            let listed = json[key].as_array().map_or(std::slice::from_ref(&json[key]), Vec::as_slice);
            listed
                .iter()
                .filter_map(Value::as_u64)
                .filter(|&id| id < vocabulary)
                .map(|id| id as u32)
                .collect()
        };
        let ends = ids("eos_token_id");
        let start = ids("bos_token_id").first().or(ends.first()).copied();
        Ok(Self { start: start.ok_or("neither bos_token_id nor eos_token_id names a piece")?, ends })
    }
}

/// The angle by which each pair of a head's dimensions turns from one position to the next (Su and others).
fn frequencies(json: &Value, family: Family, head_width: usize) -> Result<Vec<f32>, String> {
    let share = match family {
        Family::GptNeoX => number(json, &["rotary_pct", "rope_parameters/partial_rotary_factor"], 0.25)?,
        Family::Llama => 1.0,
        _ => return Ok(Vec::new()),
    };
    let turned = (head_width as f32 * share.min(1.0)) as usize;
    let base = number(json, &["rope_parameters/rope_theta", "rope_theta", "rotary_emb_base"], 10_000.0)?;
    let plain = (0..turned.div_ceil(2)).map(|pair| base.powf((2 * pair) as f32 / turned as f32).recip());
    let scaling = find(json, &["rope_parameters", "rope_scaling"]).unwrap_or(&Value::Null);
    let factor = number(scaling, &["factor"], 1.0)?;
    match text(scaling, &["rope_type", "type"]).unwrap_or("default") {
        "default" => Ok(plain.collect()),
        "linear" => Ok(plain.map(|frequency| frequency / factor).collect()),
        // Slow turns are slowed by the factor, fast ones stay, and those between are interpolated.
        "llama3" => {
            let (low, high) =
                (number(scaling, &["low_freq_factor"], 1.0)?, number(scaling, &["high_freq_factor"], 4.0)?);
            let trained = size(scaling, &["original_max_position_embeddings"], None)? as f32;
            let scaled = |frequency: f32| {
                let kept = ((trained * frequency / TAU - low) / (high - low)).clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / factor)
            };
            Ok(plain.map(scaled).collect())
        }
        other => Err(format!("the rope_type {other:?} is not supported")),
    }
}
