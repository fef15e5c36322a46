using System;

#pragma warning disable 649 // the engine assigns these fields

namespace ParallelGpu
{
    /// <summary>A diagnostic of the engine, and the exception that it stands for.</summary>
    internal unsafe struct Failure
    {
        private const int FirstOtherThanRefusal = 2000, Fault = 3001, FromHost = 3005, Cancelled = 3006, NoDeviceStarted = 4002, NoMemory = 4003;

        private readonly int code;
        private readonly IntPtr exception, parameter, message;
        private readonly ThrowRecipe* thrown;
        private readonly long* details;
        private readonly uint innerLoops;

        public bool IsFault => code == Fault;

        public bool IsFromHost => code == FromHost;

        public bool IsCancelled => code == Cancelled;

        public string Message => Native.Text(message);

        public bool IsOutOfMemory => code == NoMemory;

        public static void Check(Failure* failure)
        {
            if (failure != null)
                throw failure->ToException();
        }

        /// <summary>Like <see cref="Check"/>, but tells a device that failed from one that is absent.</summary>
        public static void CheckStart(Failure* failure)
        {
            if (failure == null || failure->code != NoDeviceStarted)
            {
                Check(failure);
                return;
            }
            Exception cause = failure->ToException();
            throw new InvalidOperationException(cause.Message, new AggregateException(cause));
        }

        public Exception ToException(IHasCoordinates loop = null)
        {
            uint wrappers = innerLoops; // a user's constructor may run another loop, and fail anew
            Exception error = Construct(loop);
            for (; wrappers > 0; wrappers--)
                error = new AggregateException(error);
            return error;
        }

        private Exception Construct(IHasCoordinates loop)
        {
            string text = Describe(loop), name = Native.Text(parameter);
            if (thrown != null)
                return thrown->Follow(details, text);

            if (name.Length == 0)
                name = null;
            Type type = Type.GetType(Native.Text(exception)) ?? typeof(InvalidOperationException);
            if (type == typeof(ArgumentException))
                return new ArgumentException(text, name);
            if (type.IsSubclassOf(typeof(ArgumentException)) || type == typeof(ObjectDisposedException))
                return (Exception)Activator.CreateInstance(type, name, text);
            return (Exception)Activator.CreateInstance(type, text);
        }

        private string Describe(IHasCoordinates loop)
        {
            const string Marker = " (iteration ";
            string text = Message;
            if (code < FirstOtherThanRefusal)
                return $"CG{code}: {text}";
            int start = IsFault && loop != null ? text.LastIndexOf(Marker, StringComparison.Ordinal) : -1;
            int end = start < 0 ? -1 : text.IndexOfAny(new[] { ',', ')' }, start += Marker.Length);
            long iteration;
            string place = end > 0 && long.TryParse(text.Substring(start, end - start), out iteration) ? loop.Locate(iteration) : null;
            return place == null ? text : text.Insert(end, ", " + place);
        }
    }
}
