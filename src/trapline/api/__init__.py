"""The public functions. Only this layer composes the ones below it."""
