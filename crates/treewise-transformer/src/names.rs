//! What each architecture calls its tensors.

use crate::config::Family;

pub(crate) struct Names {
    pub(crate) pieces: &'static str,
    pub(crate) positions: Option<&'static str>,
    /// Of the two segments of a pair. All text is the first.
    pub(crate) segments: Option<&'static str>,
    /// After the embeddings if layers normalise their outputs, and otherwise after the last layer.
    pub(crate) outer_norm: &'static str,
    /// What predicts the next piece, unless the embeddings do.
    pub(crate) head: &'static str,
    /// The other names come after this and the layer's number.
    pub(crate) layer: &'static str,
    pub(crate) norms: [&'static str; 2],
    /// The four products of a layer, in the order of [`Slot`](crate::layer::Slot). Each may be stored in parts.
    pub(crate) products: [&'static [&'static str]; 4],
}

const BERT: Names = Names {
    pieces: "embeddings.word_embeddings.weight",
    positions: Some("embeddings.position_embeddings.weight"),
    segments: Some("embeddings.token_type_embeddings.weight"),
    outer_norm: "embeddings.LayerNorm",
    head: "",
    layer: "encoder.layer",
    norms: ["attention.output.LayerNorm", "output.LayerNorm"],
    products: [
        &["attention.self.query", "attention.self.key", "attention.self.value"],
        &["attention.output.dense"],
        &["intermediate.dense"],
        &["output.dense"],
    ],
};

const DISTILBERT: Names = Names {
    segments: None,
    layer: "layer",
    norms: ["sa_layer_norm", "output_layer_norm"],
    products: [
        &["attention.q_lin", "attention.k_lin", "attention.v_lin"],
        &["attention.out_lin"],
        &["ffn.lin1"],
        &["ffn.lin2"],
    ],
    ..BERT
};

const GPT2: Names = Names {
    pieces: "wte.weight",
    positions: Some("wpe.weight"),
    segments: None,
    outer_norm: "ln_f",
    head: "lm_head.weight",
    layer: "h",
    norms: ["ln_1", "ln_2"],
    products: [&["attn.c_attn"], &["attn.c_proj"], &["mlp.c_fc"], &["mlp.c_proj"]],
};

const GPT_NEOX: Names = Names {
    pieces: "embed_in.weight",
    positions: None,
    segments: None,
    outer_norm: "final_layer_norm",
    head: "embed_out.weight",
    layer: "layers",
    norms: ["input_layernorm", "post_attention_layernorm"],
    products: [
        &["attention.query_key_value"],
        &["attention.dense"],
        &["mlp.dense_h_to_4h"],
        &["mlp.dense_4h_to_h"],
    ],
};

const LLAMA: Names = Names {
    pieces: "embed_tokens.weight",
    outer_norm: "norm",
    head: "lm_head.weight",
    products: [
        &["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
        &["self_attn.o_proj"],
        &["mlp.gate_proj", "mlp.up_proj"],
        &["mlp.down_proj"],
    ],
    ..GPT_NEOX
};

impl Family {
    pub(crate) fn names(self) -> &'static Names {
        match self {
            Self::Bert => &BERT,
            Self::DistilBert => &DISTILBERT,
            Self::Gpt2 => &GPT2,
            Self::GptNeoX => &GPT_NEOX,
            Self::Llama => &LLAMA,
        }
    }
}
