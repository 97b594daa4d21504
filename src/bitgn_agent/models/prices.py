"""What tokens cost, from the price list that ships with genai-prices."""

from contextlib import suppress

from genai_prices import Usage, calc_price


def cost_of(model: str, input_tokens: int, cached_tokens: int, output_tokens: int) -> float | None:
    """US dollars at list price, or None for a model that is not listed. `vendor/name` is priced as on OpenRouter."""
    cached = min(cached_tokens, input_tokens)
    usage = Usage(input_tokens=input_tokens, cache_read_tokens=cached, output_tokens=output_tokens)
    with suppress(LookupError):
        return float(calc_price(usage, model, provider_id="openrouter" if "/" in model else None).total_price)
    return None
