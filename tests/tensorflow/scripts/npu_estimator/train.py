"""An NPUEstimator, ported by hand, that relies on nothing in its environment."""

from npu_bridge.npu_init import NPUEstimator, NPURunConfig

if __name__ == "__main__":
    NPUEstimator(lambda features: None, config=NPURunConfig(model_dir="model"))
