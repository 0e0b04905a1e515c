"""Jobs, and the durable queue that replicas share."""
