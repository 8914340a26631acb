"""From a trained network to a model folder: ONNX graphs, 8-bit quantisation and the manifest."""
