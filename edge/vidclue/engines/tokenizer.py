"""A model's tokenizer, for text that comes from users and videos."""

from tokenizers import Tokenizer

from vidclue.catalog import Model


def load_tokenizer(model: Model) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(model.path("tokenizer.json")))
    tokenizer.encode_special_tokens = True  # "[SEP]" on a slide is only text.
    return tokenizer
