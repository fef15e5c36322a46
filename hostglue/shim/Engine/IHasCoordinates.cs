namespace ParallelGpu
{
    /// <summary>A loop body whose user does not know its iterations by their numbers.</summary>
    internal interface IHasCoordinates
    {
        /// <summary>For a fault's message: "x 3, y 4". May be null.</summary>
        string Locate(long iteration);
    }
}
