"""Queues, verdicts, undo, and sending verdicts to the tracker."""
