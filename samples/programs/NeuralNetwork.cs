using System;
using System.Linq;
using System.Numerics;
using ParallelGpu;

/// <summary>One hidden layer learns which points lie on a ring. The data stays on the device throughout.</summary>
static class NeuralNetwork
{
    const int Points = 1024, Neurons = 64, Epochs = 200, Side = 200;
    const float LearningRate = 0.1f, Momentum = 0.9f;

    struct Example
    {
        public float X, Y, Label, Error;
    }

    struct Neuron
    {
        // X and Y weigh the inputs, Z is the bias, and W weighs the output.
        public Vector4 Weights, Velocity;

        public float Activation(float x, float y) => Math.Max(Weights.X * x + Weights.Y * y + Weights.Z, 0);

        Vector4 Gradient(Example example)
        {
            float activation = Activation(example.X, example.Y), slope = activation > 0 ? Weights.W : 0;
            return example.Error * new Vector4(slope * example.X, slope * example.Y, slope, activation);
        }

        public void Learn(Span<Example> examples)
        {
            Vector4 gradient = Vector4.Zero;
            for (int i = 0; i < examples.Length; i++)
                gradient += Gradient(examples[i]);
            Velocity = Momentum * Velocity - LearningRate / Points * gradient;
            Weights += Velocity;
        }
    }

    public static void Run(Gpu gpu)
    {
        var random = new Random(1);
        Func<float> next = () => 2 * (float)random.NextDouble() - 1;
        Example[] examples = Enumerable.Range(0, Points).Select(_ => Labelled(next(), next())).ToArray();
        Neuron[] untrained = Enumerable.Range(0, Neurons)
            .Select(_ => new Neuron { Weights = new Vector4(next(), next(), next() / 2, next() / 10) }).ToArray();

        Neuron[] network = Compare.Jobs(
            () => TrainOnDevice(gpu, examples, untrained),
            () => TrainOnHost(examples.ToArray(), untrained.ToArray()),
            Enumerable.SequenceEqual);

        Example[] grid = Enumerable.Range(0, Side * Side).Select(i => Labelled(2f * (i % Side) / Side - 1, 2f * (i / Side) / Side - 1)).ToArray();
        var outputs = new float[grid.Length];
        gpu.For(0, grid.Length, i => outputs[i] = Predict(network, grid[i]));
        double accuracy = grid.Where((point, i) => point.Label * outputs[i] > 0).Count() / (double)grid.Length;
        Console.WriteLine($"  it labels {100 * accuracy:F1}% of new points correctly");
        Compare.Require(accuracy > 0.9, "the network has not learnt the ring");
        Picture.Save("neural-network.png", Side, outputs.Select(output => Picture.Color(0.5f + output, 0.4f + output / 4, 0.5f - output)).ToArray());
    }

    static Example Labelled(float x, float y) =>
        new Example { X = x, Y = y, Label = Math.Abs(MathF.Sqrt(x * x + y * y) - 0.6f) < 0.25f ? 1 : -1 };

    static Neuron[] TrainOnDevice(Gpu gpu, Example[] data, Neuron[] untrained)
    {
        using (GpuBuffer<Example> exampleBuffer = gpu.Upload(data))
        using (GpuBuffer<Neuron> neuronBuffer = gpu.Upload(untrained))
        {
            GpuView<Example> examples = exampleBuffer.View;
            GpuView<Neuron> neurons = neuronBuffer.View;
            for (int epoch = 0; epoch < Epochs; epoch++)
            {
                gpu.For(0, Points, i => Measure(neurons, ref examples[i]));
                gpu.For(0, Neurons, n => neurons[n].Learn(examples));
            }
            return neuronBuffer.ToArray();
        }
    }

    static Neuron[] TrainOnHost(Example[] examples, Neuron[] neurons)
    {
        for (int epoch = 0; epoch < Epochs; epoch++)
        {
            Compare.OnHost(0, Points, i => Measure(neurons, ref examples[i]));
            Compare.OnHost(0, Neurons, n => neurons[n].Learn(examples));
        }
        return neurons;
    }

    static void Measure(Span<Neuron> neurons, ref Example example) => example.Error = Predict(neurons, example) - example.Label;

    static float Predict(Span<Neuron> neurons, Example example)
    {
        float output = 0;
        for (int n = 0; n < neurons.Length; n++)
            output += neurons[n].Weights.W * neurons[n].Activation(example.X, example.Y);
        return output;
    }
}
