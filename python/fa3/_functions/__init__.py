"""The public functions. Each checks its arguments and describes its attention as `attn` IR."""
