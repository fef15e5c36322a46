// The managed half of the sample. It needs no reference to cilgpu.
public class Doubler
{
    public int[] Input = { 1, 2, 3 };
    public int[] Output = new int[3];

    public void Run(int i) => Output[i] = Input[i] * 2;
}
