"""The process that masks the task's output.

It is loaded without `airflow`, so its imports are relative. A short task waits for it to start,
so it imports only what is built into Python until the output calls for more.
"""
