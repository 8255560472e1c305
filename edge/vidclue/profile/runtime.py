"""The `[runtime]` table: what runs the models, and on which device."""

from typing import Literal

from pydantic import Field

from vidclue.profile.section import Section

OnnxBackend = Literal["onnxruntime", "openvino"]
Device = Literal["auto", "cpu", "cuda", "coreml", "directml", "intel-gpu", "intel-npu"]
Precision = Literal["auto", "f32", "bf16", "int8"]


class RuntimeSettings(Section):
    backend: Literal["auto", OnnxBackend] = "auto"
    """What runs ONNX models. `auto` takes the winner of `vidclue tune`, or else the model's own first choice."""
    device: Device = "auto"
    precision: Precision = "auto"
    """The arithmetic between layers. It does not change the stored weights."""
    threads: int = Field(default=0, ge=0, le=1024)
    """In all. 0 is one for each core that this process may use."""
