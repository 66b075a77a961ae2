"""Running pymoo. Nothing else imports it."""
