from enum import Enum


class WorkloadType(str, Enum):
    EXECUTE_TASK = "ExecuteTask"
    EXECUTE_CALLBACK = "ExecuteCallback"
    TEST_CONNECTION = "TestConnection"
