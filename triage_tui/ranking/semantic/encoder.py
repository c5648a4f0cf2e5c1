"""A sentence-embedding model in ONNX form, run on the CPU."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from triage_tui.errors import TriageError
from triage_tui.text.markers import without_markers

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
_QUANTISED = "onnx/model_quantized.onnx"
_MOST_TOKENS = 96
# More than that many tokens ever span.
_MOST_CHARACTERS = 1200
_INSTALL = "Embeddings need the semantic extra. In a clone of triage: pip install '.[semantic]'"


def texts_of(summary: str, description: str) -> tuple[str, str]:
    """The two texts that are embedded: the summary alone, and with the start of the description."""
    whole = f"{summary}. {without_markers(description[:_MOST_CHARACTERS])}"
    return summary[:_MOST_CHARACTERS], whole[:_MOST_CHARACTERS]


def locate(model: str) -> Path:
    """A model's folder. Anything that is no folder is taken for a name on huggingface.co, and downloaded."""
    if Path(model).expanduser().is_dir():
        return Path(model).expanduser().resolve()
    try:
        from huggingface_hub import hf_hub_download
    except ImportError as missing:
        raise TriageError(_INSTALL) from missing
    try:
        hf_hub_download(model, _QUANTISED)
        return Path(hf_hub_download(model, _TOKENIZER)).parent
    except Exception as failure:
        raise TriageError(f"{model} is no folder, and could not be downloaded: {failure}") from failure


class Encoder:
    def __init__(self, folder: Path) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation
        except ImportError as missing:
            raise TriageError(_INSTALL) from missing
        files = [*folder.glob(_QUANTISED), *folder.glob("onnx/model.onnx"), *sorted(folder.glob("*.onnx"))]
        if not files or not (folder / _TOKENIZER).exists():
            raise TriageError(
                f"{folder} lacks an .onnx file or {_TOKENIZER}. Run `triage embed --model MODEL`."
            )
        options = onnxruntime.SessionOptions()
        # Callers embed several texts side by side, which scales better than threads within one.
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(files[0], options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(folder / _TOKENIZER)
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
        except Exception as failure:  # Neither library has a narrower class.
            raise TriageError(f"The model in {folder} cannot be loaded: {failure}") from failure
        self._inputs = [expected.name for expected in self._session.get_inputs()]

    def encode(self, texts: tuple[str, str]) -> bytes:
        """Both texts' vectors, end to end, at a byte a dimension."""
        return b"".join(self._vector(text).tobytes() for text in texts)

    def _vector(self, text: str) -> NDArray[np.int8]:
        # One text a run: a quantised model's answer would otherwise depend on the rest of its batch.
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)
        vector: NDArray[np.int8] = np.round(mean * (127 / np.abs(mean).max())).astype(np.int8)
        return vector


@lru_cache(maxsize=1)
def load_encoder(folder: str) -> Encoder:
    return Encoder(Path(folder))
