"""Transformers' continuous batching."""

import pytest
import torch
from tiny_models import make_pair, transformers


@pytest.mark.parametrize("name", ["llama", "gemma2", "gpt_oss"])
def test_generate_batch_gives_eager_s_tokens(device, name, monkeypatch):
    # Transformers prefers a FlashAttention that it finds.
    found = "transformers.generation.continuous_batching.continuous_api.is_flash_attn_3_available"
    monkeypatch.setattr(found, lambda **_: True)
    # With tied weights, a tiny model repeats one token whatever its attention does.
    ours, eager = make_pair(name, device, tie_word_embeddings=False)
    generator = torch.Generator().manual_seed(1)
    prompts = [torch.randint(3, 50, (n,), generator=generator).tolist() for n in (19, 3, 9)]
    generation = transformers.GenerationConfig(max_new_tokens=4, do_sample=False, eos_token_id=-1)
    # The first prompt takes two steps, and the second of them is beside others.
    batching = transformers.ContinuousBatchingConfig(
        block_size=4, num_blocks=64, max_batch_tokens=16
    )
    results = ours.generate_batch(prompts, generation, batching, progress_bar=False)
    assert ours.config._attn_implementation == "fa3"
    assert len(results) == len(prompts)
    for result in results.values():
        prompt = torch.tensor([result.prompt_ids], device=device)
        expected = eager.generate(prompt, max_new_tokens=4, do_sample=False)
        assert result.generated_tokens == expected[0, -4:].tolist()
