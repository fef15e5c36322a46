using System;
using Conformance;

namespace RandomKernels
{
    abstract class RandomKernel
    {
        public abstract uint Seed { get; }
        public abstract string Source { get; }

        /// <summary>Fills in fresh data. Each variant has other values and another range.</summary>
        public abstract Trial Prepare(uint variant);
    }
}
